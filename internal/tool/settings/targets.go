package settings

// ReadCreatesTargets reads only the setting create-missing-targets of a file, whose name may be empty.
func ReadCreatesTargets(file string) (creates bool, err error) {
	if file == "" {
		return false, nil
	}
	top, err := readDocument(file)
	if err != nil {
		return false, err
	}
	err = top.only("create-missing-targets", func(value node) (err error) {
		creates, err = value.trueOrFalse()
		return err
	})
	return creates, err
}
