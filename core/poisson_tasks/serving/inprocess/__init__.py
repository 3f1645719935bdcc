"""An agent that is a Python object, played in this process."""
