SELECT load_id, load_number, kind FROM {landing}.load_log
