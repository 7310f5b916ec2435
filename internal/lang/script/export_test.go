package script

// StoredPart lets the tests damage a stored value.
type StoredPart = storedPart
