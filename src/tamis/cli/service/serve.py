from tamis.cli.service.flags import with_settings
from tamis.settings import Settings


@with_settings
def serve(settings: Settings) -> None:
    """Run the server. Each flag may also be given as a TAMIS_* variable."""
    from tamis.server import serve as service

    service.serve(settings)
