"""The RIC's HTTP routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from leanric.service.health import ALIVE, METRICS, READY
from near_rt_ric import configuration, views
from near_rt_ric.control_log import ControlLog
from near_rt_ric.desire import Choice
from near_rt_ric.desired_state import DesiredState
from near_rt_ric.guard import Guard
from near_rt_ric.loop import Loop
from near_rt_ric.problems import answer_with_problems
from near_rt_ric.registry import Registry, XApp

DASHBOARD = Path(__file__).with_name("dashboard")


def create_app(
    registry: Registry, loop: Loop, state: DesiredState, log: ControlLog, token: str, open_reads: bool
) -> FastAPI:
    app = FastAPI(title="leanric", version=version("leanric"), redoc_url=None)
    app.add_middleware(Guard, token=token, open_reads=open_reads)
    answer_with_problems(app)
    # Guard checks the token. This only declares it, so that /docs can send it.
    bearer = [Depends(HTTPBearer(auto_error=False))]
    for routes in (_xapp_routes(registry, loop, state), _network_routes(registry, log)):
        app.include_router(routes, prefix="/ric/v1", dependencies=bearer)

    @app.get(ALIVE, tags=["service"])
    async def alive() -> dict[str, str]:
        return {"status": "alive"}

    @app.get(READY, tags=["service"])
    async def ready() -> dict[str, str]:
        if not loop.is_turning():
            raise HTTPException(503, "the bus loop has stalled")
        return {"status": "ready"}

    @app.get(METRICS, tags=["service"], dependencies=bearer, response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(registry.counts.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def dashboard() -> FileResponse:
        return FileResponse(DASHBOARD / "index.html")

    app.mount("/dashboard", StaticFiles(directory=DASHBOARD))
    return app


def _xapp_routes(registry: Registry, loop: Loop, state: DesiredState) -> APIRouter:
    """A route that changes something is a plain function, so that its wait for the disk is in a worker thread."""
    routes = APIRouter(prefix="/xapps", tags=["xApps"])

    def find(name: str) -> XApp:
        if name not in registry.xapps:
            raise HTTPException(404, f"no xApp {name!r} has registered")
        return registry.xapps[name]

    def set_started(name: str, started: bool) -> views.XAppView:
        state.change(find(name).name, lambda desire: desire.model_copy(update={"started": started}), loop.follow)
        return views.xapp_view(find(name))

    @routes.get("")
    async def list_xapps() -> list[views.XAppView]:
        return [views.xapp_view(xapp) for _, xapp in sorted(registry.xapps.copy().items())]

    @routes.get("/{name}")
    async def get_xapp(name: str) -> views.XAppView:
        return views.xapp_view(find(name))

    @routes.post("/{name}/start")
    def start_xapp(name: str) -> views.XAppView:
        return set_started(name, True)

    @routes.post("/{name}/stop")
    def stop_xapp(name: str) -> views.XAppView:
        """What the xApp controlled returns to the safe state: on, no quota, no MCS cap."""
        return set_started(name, False)

    @routes.get("/{name}/config")
    async def get_config(name: str) -> Choice | None:
        """The settings are those that were set; the rest have the policy's defaults."""
        return find(name).choice

    @routes.patch("/{name}/config")
    def change_config(name: str, change: configuration.ConfigChange) -> Choice | None:
        """The policy starts afresh, from the safe state."""
        xapp = find(name)
        state.change(name, lambda desire: configuration.changed(xapp, desire, change), loop.follow)
        return find(name).choice

    return routes


def _network_routes(registry: Registry, log: ControlLog) -> APIRouter:
    routes = APIRouter(tags=["network"])

    @routes.get("/nodes")
    async def list_nodes() -> list[views.NodeView]:
        return [views.node_view(node) for _, node in sorted(registry.nodes.copy().items())]

    @routes.get("/nodes/{node_id}/cells", response_model=list[views.CellView])
    async def list_cells(node_id: str) -> list[dict[str, Any]]:
        """As of the node's latest report."""
        if node_id not in registry.nodes:
            raise HTTPException(404, f"no node {node_id!r} has set up")
        return views.cell_views(registry.nodes[node_id])

    @routes.get("/summary")
    async def get_summary() -> dict[str, Any]:
        """The figures of `leanric run --json`, over all nodes since each started."""
        return views.summary_view(list(registry.nodes.copy().values()))

    @routes.get("/controls")
    def list_controls(
        limit: Annotated[int, Query(ge=1, le=1000)] = 100, before: Annotated[int | None, Query(ge=1, lt=2**63)] = None
    ) -> views.ControlPage:
        """The control log, newest first."""
        rows = log.page(limit, before)
        return views.ControlPage.model_validate(
            {"controls": rows, "next": rows[-1]["id"] if rows[limit - 1 :] else None}
        )

    return routes
