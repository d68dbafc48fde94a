import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pipeline_fixtures import *  # noqa: F403


@pytest.fixture
def webhook():
    """One of our own: a block that calls it, and the messages that reach it."""
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    messages = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(
                json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
            )
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        block = CustomWebhookNotificationBlock(name="team", url=url, json_data={"text": "{{body}}"})
        yield block, messages
        server.shutdown()
