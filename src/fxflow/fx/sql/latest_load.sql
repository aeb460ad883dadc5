SELECT source_order, tracked_pairs FROM {landing}.load_log ORDER BY load_number DESC LIMIT 1
