package web

// Theme is the style sheet of colours and fonts that the operator's console shares with
// the search pages. It wants --light-accent and --dark-accent to be set.
func Theme() string { return builtInAsset("theme.css") }
