-- Revisions of one day can be good for different spans, so only the last day narrows them.
SELECT log.*
FROM {landing}.rate_log AS log
JOIN {landing}.load_log USING (load_id)
WHERE visible_at <= @known_at AND date <= @last
  AND (STRPOS(@currencies, currency_from) > 0 OR STRPOS(@currencies, currency_to) > 0)
  AND (@source_order = '' OR STRPOS(CONCAT(',', @source_order, ','), CONCAT(',', source, ',')) > 0)
