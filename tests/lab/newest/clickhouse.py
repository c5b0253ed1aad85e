"""Stands in for the `clickhouse` program, with the newest chDB as the engine. That holds no server and no client.

It shows that the engine takes the Jobs' SQL and our configuration. It checks no password, reloads nothing and cannot replicate.
Usage: clickhouse.py PROGRAM_NAME ARGUMENT...
"""

import argparse
import json
import os
import re
import shutil
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

PORT, HTTP_PORT = 9000, 8123
# The engine's sessions log in as default, with no password.
SESSION_USER = """<clickhouse><users><default replace="1">
  <password/><networks><ip>::/0</ip></networks><profile>pulumi_jobs</profile><access_management>1</access_management>
</default></users></clickhouse>"""
# A server takes a cache anywhere. The engine wants them in one folder.
CACHES_PATH = "<clickhouse><filesystem_caches_path>/var/lib/clickhouse/</filesystem_caches_path></clickhouse>"


def connect(path: str, options: dict[str, str]) -> Any:
    from chdb import _chdb  # type: ignore[import-not-found]  # the client does without it, as loading it is slow

    return _chdb.connect(f"{path}?{urlencode(options, safe='/', quote_via=quote)}")


def ask(session: Any, request: dict[str, Any]) -> dict[str, str]:
    try:
        if request["database"]:
            session.query(f"USE `{request['database']}`")
        for name, value in request["settings"]:
            session.query(f"SET {name} = {value}")
        # The engine loads its files once, and has no such statement.
        query = request["query"].replace("SYSTEM RELOAD CONFIG", "SELECT 1 FORMAT Null")
        # Unlike a server's, the engine's system tables have no definitions, so it cannot back up functions or users.
        query = re.sub(r"TABLE system\.\w+, ", "", query)
        result = session.query(query, request["format"], params=request["params"])
        return {"answer": result.bytes().decode(), "error": ""}
    except RuntimeError as error:
        return {"answer": "", "error": str(error)}


class Ping(BaseHTTPRequestHandler):
    """Answers the probes, whatever the configuration says."""

    def do_HEAD(self) -> None:
        self.send_response(200)
        self.end_headers()

    def do_GET(self) -> None:
        self.do_HEAD()
        self.wfile.write(b"Ok.\n")


def server(config_file: str) -> None:
    folder = shutil.copytree(Path(config_file).parent, f"/tmp/engine-{os.getpid()}")
    Path(folder, "users.d/~session.xml").write_text(SESSION_USER)
    Path(folder, "config.d/~caches.xml").write_text(CACHES_PATH)
    os.makedirs("/var/lib/clickhouse/format_schemas", exist_ok=True)  # a server would
    options = {"config-file": f"{folder}/config.xml"}
    first_session = connect("/var/lib/clickhouse", options)  # the engine runs for as long as one is open
    threading.Thread(target=ThreadingHTTPServer(("", HTTP_PORT), Ping).serve_forever).start()
    with socket.create_server(("", PORT)) as listener:
        print("Ready for connections", flush=True)
        while first_session:
            with listener.accept()[0] as connection, connection.makefile("rw") as stream:
                session = connect("/var/lib/clickhouse", options)
                json.dump(ask(session, json.loads(stream.readline())), stream)
                session.close()


def client(host: str, request: dict[str, Any]) -> dict[str, str]:
    try:
        with socket.create_connection((host, PORT)) as connection, connection.makefile("rw") as stream:
            print(json.dumps(request), file=stream, flush=True)
            reply: dict[str, str] = json.load(stream)
            return reply
    except OSError as error:
        return {"answer": "", "error": str(error)}


def main() -> int:
    words = sys.argv[2:]
    mode = sys.argv[1].partition("-")[2] or words.pop(0)
    params = dict(word.removeprefix("--param_").split("=", 1) for word in words if word.startswith("--param_"))
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in "config-file path host database query query_id connect_timeout receive_timeout".split():
        parser.add_argument("--" + flag)
    parser.add_argument("--format", default="TabSeparated")
    parser.add_argument("--multiquery", action="store_true")
    flags, settings = parser.parse_known_args([word for word in words if not word.startswith("--param_")])
    if mode == "server":
        server(flags.config_file)
    request = {"query": flags.query or sys.stdin.read(), "format": flags.format, "database": flags.database, "params": params}
    request["settings"] = re.findall(r"--(\w+)[= ](\w+)", " ".join(settings))
    if mode == "local":
        options = {"config-file": flags.config_file} if flags.config_file else {}
        reply = ask(connect(flags.path or ":memory:", options), request)
    else:
        reply = client(flags.host, request)
    print(reply["answer"], end="", flush=True)
    if reply["error"]:
        print(reply["error"], file=sys.stderr, flush=True)
    return 1 if reply["error"] else 0


os._exit(main())  # the engine is slow to shut down
