"""Steps in a real browser."""

from contextlib import contextmanager

PATIENCE = 90_000  # milliseconds, for a busy machine


@contextmanager
def visit(browser, url, outage=False):
    """Fails on a console error or an outside request. With `outage`, requests may be refused."""
    page, trouble = browser.new_page(viewport={"width": 1300, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request",
        lambda request: (
            request.url.startswith((url.partition("#")[0], "data:", "blob:")) or trouble.append(request.url)
        ),
    )
    page.goto(url)
    settle(page)
    yield page
    page.close()
    assert not [each for each in trouble if not (outage and "net::ERR_" in str(each))]


def settle(page):
    """Waits for the page that the URL names, and for its first figure."""
    page.wait_for_function("document.getElementById('page')?.dataset.address === location.hash")
    if page.locator(".plot").count():
        page.evaluate("document.querySelector('.plot').scrollIntoView({block: 'nearest'})")
        page.wait_for_function("(plot = document.querySelector('.plot')).dataset.drawn && !plot.stale")


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    settle(page)


def first_plot(page, expression):
    return page.evaluate(f"document.querySelector('.plot').{expression}")
