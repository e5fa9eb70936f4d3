"""What a browser would send for a form on a page."""

from html.parser import HTMLParser


class _Forms(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.open = [], None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag in ("textarea", "select") and "disabled" not in given:
            self.open = given["name"]
            self.forms[-1][self.open] = [""]
        elif tag == "option" and self.open and "selected" in given:
            self.forms[-1][self.open] = [given["value"]]
        elif tag == "input" and "disabled" not in given and (given.get("type") != "checkbox" or "checked" in given):
            default = "on" if given.get("type") == "checkbox" else ""
            self.forms[-1].setdefault(given["name"], []).append(given.get("value", default))

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.forms[-1][self.open] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self.open = None


def form_with(field, page):
    parser = _Forms()
    parser.feed(page.text)
    return next(form for form in parser.forms if field in form)
