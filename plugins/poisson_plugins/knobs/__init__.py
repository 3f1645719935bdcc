"""The built-in dials, one to a file. `casework` has what five of them share."""
