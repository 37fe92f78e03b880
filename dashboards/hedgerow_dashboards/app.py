"""The live dashboard. Dash holds the filters, `static/app.js` asks for pages, and `static/page.js` draws them."""

import json
import logging
import socket
import time
from threading import Lock
from typing import Any
from urllib.parse import parse_qs

from dash import ClientsideFunction, Dash, Input, dcc, html
from flask import Response, request, send_file
from werkzeug.serving import BaseWSGIServer, make_server

import hedgerow
from hedgerow import InputError, StoreError, analysis
from hedgerow_dashboards.page import Note, Page
from hedgerow_dashboards.shell import POLICY, STATIC, masthead, plotly_script
from hedgerow_dashboards.text import counted, listed
from hedgerow_dashboards.views import LIVE

HOST = "127.0.0.1"
FILTERS = {
    "problem": "Problems",
    "strategy": "Strategies",
    "batch_size": "Batch sizes",
    "schedule": "Schedules",
    "seed": "Seeds",
}


def serve(store: str, port: int = 8050) -> None:
    """Serves the dashboard on loopback until interrupted."""
    server = listen(store, port)
    print(f"The dashboard is at http://{HOST}:{server.port}/ (Ctrl-C stops it)", flush=True)
    server.serve_forever()


def listen(store: str, port: int) -> BaseWSGIServer:
    """Port 0 takes any free one."""
    app = create_app(store)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or every poll prints a line
    try:
        with socket.create_server((HOST, port)) as bound:  # Werkzeug would exit on a port that is taken
            return make_server(HOST, bound.getsockname()[1], app.server, threaded=True, fd=bound.fileno())
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on port {port} ({error}); choose another --port") from error


class Follower:
    """The latest results of a store, which need not exist yet. Pages are answered from them while newer ones load."""

    def __init__(self, store: str) -> None:
        self.store, self.trouble, self.revision, self.progress = store, "", "", ""
        self.latest: analysis.Selection | None = None
        self.activity: hedgerow.Activity | None = None
        self._loading, self.due = Lock(), 0.0
        hedgerow.revision(store)  # refuses an address that can never be a store
        self.refresh()

    def refresh(self) -> str:
        """A token that changes whenever pages should be drawn again."""
        if self._loading.acquire(blocking=False):
            try:
                self.activity = hedgerow.activity(self.store)  # first, so that a stopped study shows its last results
                if time.monotonic() >= self.due or not self.activity.running:
                    self._load()
                    self.trouble = ""
            except (InputError, StoreError, OSError) as error:
                self.trouble, self.activity = str(error), None
            finally:
                self._loading.release()
        return self.revision + self.trouble

    def _load(self) -> None:
        start, revision = time.monotonic(), hedgerow.revision(self.store)
        if revision != self.revision:
            self.latest = analysis.select(hedgerow.load(self.store))
            done, planned = analysis.progress(self.latest)[["done", "planned"]].sum()
            self.revision, self.progress = revision, f"{done:,} of {counted(planned, 'run')} done"
            self.due = time.monotonic() + 4 * (time.monotonic() - start)  # leaves the study most of the machine

    def reply(self, query: str, shown: str) -> dict[str, Any]:
        """The study's state; and the page for this query, unless that of the current revision is `shown`."""
        revision = self.refresh()
        activity = self.activity and self.activity._asdict() | {"progress": self.progress}
        reply = {"revision": revision, "activity": activity}
        if revision != shown:
            reply["content"] = answer(self.latest, query, self.trouble) if self.latest else _waiting(self.trouble)
        return reply


def answer(whole: analysis.Selection, address: str, trouble: str = "") -> str:
    """The page that a URL's fragment asks for. A filter's value that the study lacks matches no run."""
    asked = parse_qs(address.removeprefix("#"))
    warnings = [f"The store cannot be read now, so these results may be old: {trouble}"] if trouble else []
    chosen: dict[str, Any] = {}
    for key, values in whole.axes.items():
        if names := asked.get(f"only.{key}"):
            chosen[key] = [value for value in values if str(value) in names]
            if lacking := [f"“{name}”" for name in names if name not in map(str, values)]:
                warnings.append(f"The study has no {key.replace('_', ' ')} {listed(lacking)} now, as this link asks.")
    wanted = {key: values[0] for key, values in asked.items()}
    view = next((view for view in LIVE if view.key == wanted.get("view")), LIVE[0])
    if all(chosen.values()):
        page = view.page(analysis.select(whole, **chosen), wanted, whole.results.study.baseline, live=True)
    else:
        page = Page(view.key, whole, wanted, blocks=[Note("No run matches these filters.")])
    page.blocks[:0] = [Note(text, warning=True) for text in warnings]
    filters = {key: [str(value) for value in values] for key, values in whole.axes.items()}
    return json.dumps({"masthead": masthead(whole, LIVE), "filters": filters, "page": page.json()})


def _waiting(reason: str) -> str:
    note = {"kind": "Note", "text": f"This page follows the study as soon as it starts. For now, {reason}."}
    page = {"view": LIVE[0].key, "controls": [], "styles": [], "legend": [], "blocks": [note]}
    head = {"name": "Waiting for the study", "facts": "", "tabs": []}
    return json.dumps({"masthead": head, "filters": {key: [] for key in FILTERS}, "page": json.dumps(page)})


def create_app(store: str) -> Dash:
    follower = Follower(store)
    app = Dash(
        __name__,
        title="Hedgerow",
        update_title=None,
        assets_folder=str(STATIC),
        assets_ignore=r"^report\.js$",
        external_scripts=["/plotly.js"],
    )
    app.server.config["TRUSTED_HOSTS"] = [HOST, "localhost"]  # so that no other site can rebind its name to us
    app.server.add_url_rule("/plotly.js", "plotly", lambda: send_file(plotly_script()))

    @app.server.after_request
    def forbid_outside_requests(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = f"default-src 'self'; {POLICY}"
        return response

    @app.server.get("/answer")
    def reply() -> dict[str, Any]:
        return follower.reply(request.args.get("query", ""), request.args.get("shown", ""))

    filters = [
        html.Div(
            [html.Label(label, htmlFor=key), dcc.Dropdown([], id=key, multi=True, placeholder="All")],
            id=f"filter-{key}",
        )
        for key, label in FILTERS.items()
    ]
    parts = [html.Header(id="masthead"), html.Div(filters, id="filters"), html.P(id="status", role="status")]
    app.layout = html.Div([*parts, html.Main(id="page")])
    app.clientside_callback(ClientsideFunction("hedgerow", "start"), Input("page", "id"))
    app.clientside_callback(
        ClientsideFunction("hedgerow", "filter"), [Input(key, "value") for key in FILTERS], prevent_initial_call=True
    )
    return app
