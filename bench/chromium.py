"""How the page's benchmark and tests start the browser: headless, and off the network."""
import os

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         *(["--no-sandbox"] if os.geteuid() == 0 else [])]
