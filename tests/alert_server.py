"""A server on loopback that takes apprise's json:// messages."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "hunter2token"


class Inbox(ThreadingHTTPServer):
    """`status` is what it answers. `on_message` is called before it does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"json://user:{SECRET}@127.0.0.1:{self.server_port}/{SECRET}"
        self.reachable = {self.server_address}
        self.messages = []
        self.status = 200
        self.on_message = lambda: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def take(self):
        """The messages since the last call."""
        messages = self.messages
        self.messages = []
        return messages

    def titles(self):
        return [message["title"] for message in self.take()]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(message)
        self.server.on_message()
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.path.encode())  # Some services quote the request, secret and all.

    def log_message(self, *_):
        pass
