"""From an instruction and its formula to a routine of numpy calls that runs it on many waves."""
