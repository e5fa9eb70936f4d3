"""The REST API. Views read the request, call an action and shape the reply; the rules are in the actions."""
