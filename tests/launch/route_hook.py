"""Every test host's `sitecustomize`. Ray learns its address by asking for a route to 8.8.8.8; here it asks for ours."""

import sys
from importlib import import_module


class Hook:
    def find_spec(self, name, path, target=None):
        """Finds nothing, but runs just before the one module that makes the look-up takes its function."""
        if name == "ray._private.services":
            network = import_module("ray._common.network_utils")
            look_up = network.node_ip_address_from_perspective
            network.node_ip_address_from_perspective = lambda address=None: look_up(address or "10.77.0.1:53")


sys.meta_path.insert(0, Hook())
