"""Headless Chromium on a page in a file."""
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

import chromium


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.arguments.extend(chromium.FLAGS)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver, path, width=1280, theme="light"):
        self.driver = driver
        driver.get("about:blank")
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": theme}]})
        driver.get(path.resolve().as_uri())

    def script(self, text, *arguments):
        return self.driver.execute_script(text, *arguments)

    def settle(self):
        """Lets the events that an action has queued run."""
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent.trim())", selector)

    def click(self, selector, text):
        self.all(selector)[self.texts(selector).index(text)].click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            webdriver.ActionChains(self.driver).send_keys(
                getattr(webdriver.Keys, key) if key.isupper() else key).perform()
            self.settle()

    @property
    def focused(self):
        return self.script("return document.activeElement.textContent")

    def rows(self, card):
        """The cells' texts of each row of the card with this title."""
        return self.script("return [...document.querySelectorAll(arguments[0])].map((row) => "
                           "[...row.cells].map((cell) => cell.textContent.trim()))",
                           f"[aria-label='{card}'] tbody tr")

    def series(self, card):
        """What the chart in a card draws, by label."""
        return dict(self.script("return Chart.getChart(document.querySelector(arguments[0]))"
                                ".data.datasets.map((set) => [set.label, set.data])",
                                f"[aria-label='{card}'] canvas"))

    def complaints(self):
        """Errors in scripts, and whatever the page's security policy stopped."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
