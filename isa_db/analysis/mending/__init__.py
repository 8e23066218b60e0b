"""Making the edits that findings carry, in the text of a source."""
