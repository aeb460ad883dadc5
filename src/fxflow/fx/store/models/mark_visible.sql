-- Generated from dataform/ by `uv run python -m scripts.generate_models`. Do not edit.

-- run:
UPDATE {landing}.load_log SET visible_at = getvariable('now')
WHERE
  visible_at IS NULL;
