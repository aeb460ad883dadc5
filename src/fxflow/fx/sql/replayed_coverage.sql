-- Each leg of a route has one of the pair's two currencies in it.
SELECT log.*
FROM {landing}.coverage_log AS log
JOIN {landing}.load_log USING (load_id)
WHERE visible_at <= @known_at
  AND (STRPOS(@currencies, currency_from) > 0 OR STRPOS(@currencies, currency_to) > 0)
  AND (@source_order = '' OR STRPOS(CONCAT(',', @source_order, ','), CONCAT(',', source, ',')) > 0)
