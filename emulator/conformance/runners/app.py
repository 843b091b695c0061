"""An app in another language, which passes on nothing of a request."""

import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

NOTES = f"{os.environ['SUPABASE_URL']}/rest/v1/notes"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        with urlopen(NOTES) as notes:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(notes.read())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
