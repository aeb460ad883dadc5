from fxflow.doctor import examine
from fxflow.settings import load_settings


def doctor() -> int:
    """Check the set-up, and name the fix for each problem. Published rates are not touched.

    Example: `fxflow doctor`
    """
    settings = load_settings()
    if settings.credentials_block:
        from fxflow.tasks.settings import with_block

        settings = with_block(settings)
    failed = False
    for finding in examine(settings):
        print(f"{finding.result:8}{finding.check:13}{finding.detail}", flush=True)
        failed |= finding.result == "FAILED"
    return int(failed)
