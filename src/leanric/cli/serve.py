"""leanric serve"""

from typing import Annotated

import typer

from leanric.errors import UserError


def serve(name: Annotated[str, typer.Argument(metavar="NAME", help="ric, e2-node, or an installed xApp.")]) -> None:
    """Run one service, set up by LEANRIC_* variables."""
    from importlib.metadata import entry_points

    services, xapps = entry_points(group="leanric.services"), entry_points(group="leanric.xapps")
    if name in services.names:
        services[name].load()()
    elif name in xapps.names:
        from leanric.xapp import runtime

        runtime.serve(xapps[name].load())
    else:
        raise UserError(f"no service {name!r}; there are {', '.join(sorted(services.names | xapps.names))}")
