SELECT log.*, load_id, source = 'ecb' AND covered_from <= DATE '1999-01-01' AS is_from_start
FROM {landing}.coverage_log AS log
JOIN {landing}.load_log ON made_at = loaded_at
