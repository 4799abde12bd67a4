"""Headless Chromium or Firefox on a page in a file."""
import os
import shutil

from selenium import webdriver

import chromium

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


def start(name):
    browser, driver = map(shutil.which, PROGRAMS[name])
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = browser
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)
        service = webdriver.firefox.service.Service(driver, log_path=os.devnull)
        return webdriver.Firefox(service=service, options=options)
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.arguments.extend(chromium.FLAGS)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)


class Page:
    """Only Chromium can be given a theme, or a window as narrow as a phone's."""

    def __init__(self, driver, path, width=1280, theme="light", address=""):
        self.driver = driver
        self.is_chromium = hasattr(driver, "execute_cdp_cmd")
        driver.get("about:blank")
        if self.is_chromium:
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
                "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
            driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": theme}]})
        else:
            driver.set_window_size(width, 900)
        driver.get(path.resolve().as_uri() + address)
        self.script("window.errors = []; onerror = (message) => { errors.push(message); }")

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

    def back(self):
        self.driver.back()
        self.settle()

    def reload(self):
        self.driver.refresh()
        self.settle()

    @property
    def focused(self):
        return self.script("return document.activeElement.textContent")

    def search(self, card, text):
        self.all(f"[aria-label='{card}'] input")[0].send_keys(text)

    def sort(self, card, head):
        self.click(f"[aria-label='{card}'] th button", head)

    def rows(self, card):
        """The cells' texts of each row of the card with this title."""
        return self.script("return [...document.querySelectorAll(arguments[0])].map((row) => "
                           "[...row.cells].map((cell) => cell.textContent.trim()))",
                           f"[aria-label='{card}'] tbody tr")

    def table(self, card):
        """The same, by the columns' heads."""
        heads = self.texts(f"[aria-label='{card}'] th")
        return [dict(zip(heads, row)) for row in self.rows(card)]

    def series(self, card):
        """What the chart in a card draws, by label."""
        return dict(self.script("return Chart.getChart(document.querySelector(arguments[0]))"
                                ".data.datasets.map((set) => [set.label, set.data])",
                                f"[aria-label='{card}'] canvas"))

    def complaints(self):
        """Errors in scripts, and in Chromium whatever the page's security policy stopped."""
        logged = self.driver.get_log("browser") if self.is_chromium else []
        return [entry["message"] for entry in logged] + self.script("return window.errors || []")
