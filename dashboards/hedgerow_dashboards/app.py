"""The live dashboard. Dash filters and follows the store; `static/page.js` draws the same pages as in the report."""

import json
import logging
import socket
import time
from threading import Lock
from typing import Any
from urllib.parse import parse_qs

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from flask import Response, send_file
from werkzeug.serving import BaseWSGIServer, make_server

import hedgerow
from hedgerow import InputError, StoreError, analysis
from hedgerow_dashboards.page import Note
from hedgerow_dashboards.shell import POLICY, STATIC, masthead, plotly_script
from hedgerow_dashboards.views import LIVE

HOST = "127.0.0.1"
FILTERS = {"problem": "Problems", "strategy": "Strategies", "batch_size": "Batch sizes", "seed": "Seeds"}
_POLL_MILLISECONDS = 2000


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
    """The latest results of a store. Pages are answered from them while newer ones load."""

    def __init__(self, store: str) -> None:
        self.store, self.trouble = store, ""
        self._loading, self.due = Lock(), 0.0
        self._load(hedgerow.revision(store))

    def refresh(self) -> str:
        """A token that changes whenever pages should be drawn again."""
        if time.monotonic() >= self.due and self._loading.acquire(blocking=False):
            try:
                if (revision := hedgerow.revision(self.store)) != self.revision:
                    self._load(revision)
                self.trouble = ""
            except (InputError, StoreError, OSError) as error:
                self.trouble = f"The store cannot be read now, so these results may be old: {error}"
            finally:
                self._loading.release()
        return self.revision + self.trouble

    def _load(self, revision: str) -> None:
        start = time.monotonic()
        self.latest = analysis.select(hedgerow.load(self.store))
        self.revision = revision
        self.due = time.monotonic() + 4 * (time.monotonic() - start)  # leaves the study most of the machine


def answer(whole: analysis.Selection, address: str, trouble: str = "") -> str:
    """The page that a URL's fragment asks for. Filter values that the study lacks are ignored."""
    asked = parse_qs(address.removeprefix("#"))
    chosen: dict[str, Any] = {
        key: [value for value in values if str(value) in asked.get(f"only.{key}", ())] or None
        for key, values in _choices(whole).items()
    }
    wanted = {key: values[0] for key, values in asked.items()}
    view = next((view for view in LIVE if view.key == wanted.get("view")), LIVE[0])
    page = view.page(analysis.select(whole, **chosen), wanted, whole.results.study.baseline, live=True)
    if trouble:
        page.blocks.insert(0, Note(trouble, warning=True))
    return json.dumps({"masthead": masthead(whole, LIVE), "page": page.json()})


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

    def options() -> list[list[str]]:
        return [[str(value) for value in values] for values in _choices(follower.latest).values()]

    def layout() -> Any:
        filters = [
            html.Div([html.Label(label, htmlFor=key), dcc.Dropdown(each, id=key, multi=True, placeholder="All")])
            for (key, label), each in zip(FILTERS.items(), options())
        ]
        return html.Div(
            [
                dcc.Location(id="url"),
                dcc.Interval(id="poll", interval=_POLL_MILLISECONDS),
                dcc.Store(id="revision", data=follower.revision),
                dcc.Store(id="answer"),
                html.Header(id="masthead"),
                html.Div(filters, id="filters"),
                html.Main(id="page"),
            ]
        )

    app.layout = layout

    @app.callback(
        Output("revision", "data"),
        [Output(key, "options") for key in FILTERS],
        Input("poll", "n_intervals"),
        State("revision", "data"),
    )
    def follow(_: int, shown: str) -> Any:
        revision = follower.refresh()
        return no_update if revision == shown else [revision, *options()]

    @app.callback(Output("answer", "data"), Input("url", "hash"), Input("revision", "data"))
    def draw(address: str | None, _: str) -> str:
        return answer(follower.latest, address or "", follower.trouble)

    # The URL is the one record of the view: filters write to it, and are read back from it.
    app.clientside_callback(ClientsideFunction("hedgerow", "show"), Input("answer", "data"))
    app.clientside_callback(
        ClientsideFunction("hedgerow", "syncFilters"),
        [Output(key, "value") for key in FILTERS],
        Input("url", "hash"),
        [Input(key, "value") for key in FILTERS],
    )
    return app


def _choices(whole: analysis.Selection) -> dict[str, list[Any]]:
    return dict(zip(FILTERS, [whole.problems, whole.strategies, whole.batch_sizes, whole.seeds]))
