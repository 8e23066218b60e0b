"""An instruction bound to its formula: all that is known before any register has a value. Both back ends start here."""
