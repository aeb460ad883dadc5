SELECT log.*, source_order AS source, load_id
FROM {landing}.hold_log AS log
JOIN {landing}.load_log ON made_at = loaded_at
