"""`gaitwatch serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gaitwatch.errors import InputError

if TYPE_CHECKING:
    from gaitwatch.settings import Settings
    from gaitwatch.site.site import Site

Port = Annotated[int | None, Option(help="8000 unless set; 0 picks a free one.")]
Host = Annotated[str | None, Option(help="127.0.0.1 unless set.")]


def serve(
    port: Port = None,
    host: Host = None,
    data_dir: Annotated[Path | None, Option(help="Where everything is stored: ./gaitwatch-data unless set.")] = None,
    media_dir: Annotated[Path | None, Option(help="Files here may be cameras: DATA_DIR/media unless set.")] = None,
    projection: Annotated[str | None, Option(help="elda, the default, or kfda.")] = None,
) -> None:
    """Run the service. Each option is also a GAITWATCH_* variable."""
    from gaitwatch.api import server

    def announce(site: "Site", address: str) -> None:
        if site.access.made_key:
            print(f"Admin key, shown only this once: {site.access.made_key}")
        print(f"gaitwatch is ready at {address}", flush=True)

    server.serve(
        settings(port=port, host=host, data_dir=data_dir, media_dir=media_dir, projection=projection), announce
    )


def settings(**options: Any) -> "Settings":
    from pydantic import ValidationError

    from gaitwatch.settings import Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise InputError("bad_setting", f"A setting is wrong. {faults}.") from None
