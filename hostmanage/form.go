package main

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"charm.land/huh/v2"

	"webindex/pkg/operate"
	"webindex/pkg/program"
	"webindex/pkg/site"
)

// canAsk reports whether a person can fill in a form.
func canAsk(r *program.Run) bool { return r.Terminal && program.IsTerminal(os.Stdin) }

// askSettings shows a form that holds the current settings, and gives those that
// were changed. If address is not nil, the form asks for the site's URL too.
func askSettings(r *program.Run, title string, address *string, current site.Settings) (site.Overrides, error) {
	var common, rare []huh.Field
	if address != nil {
		common = append(common, huh.NewInput().Title("URL").Description("its folder becomes the site's scope").Value(address).
			Validate(func(typed string) error {
				_, err := site.Parse(typed)
				return err
			}))
	}
	answers := map[site.OptionName]func() []string{}
	for _, option := range site.Options {
		var field huh.Field
		if field, answers[option.Name] = settingField(option, current); operate.Common(option) {
			common = append(common, field)
		} else {
			rare = append(rare, field)
		}
	}
	more := false
	common = append(common, huh.NewConfirm().Affirmative("More settings").Negative("Save").WithButtonAlignment(0).Value(&more))
	groups := []*huh.Group{huh.NewGroup(common...).Title(title)}
	for fields := range slices.Chunk(rare, fieldsPerPage) {
		groups = append(groups, huh.NewGroup(fields...).Title(title).WithHideFunc(func() bool { return !more }))
	}
	if err := huh.NewForm(groups...).RunWithContext(r.Context.Context); errors.Is(err, huh.ErrUserAborted) {
		return nil, errors.New("cancelled; nothing was changed")
	} else if err != nil {
		return nil, err
	}
	changed := site.Overrides{}
	for _, option := range site.Options {
		if answer := answers[option.Name](); !slices.Equal(answer, option.Values(&current)) {
			changed[option.Name] = answer
		}
	}
	return changed, nil
}

// fieldsPerPage fit a terminal of 24 lines.
const fieldsPerPage = 4

// settingField gives an option's field, and the function that reads its answer.
func settingField(option site.Option, current site.Settings) (huh.Field, func() []string) {
	name, text := string(option.Name), strings.Join(option.Values(&current), "\n")
	if option.Kind == site.SwitchOption {
		on := text == "true"
		field := huh.NewConfirm().Title(name).Description(option.Help).WithButtonAlignment(0).Value(&on)
		return field, func() []string { return []string{strconv.FormatBool(on)} }
	}
	answer := func() []string { return operate.FieldValues(option, text) }
	check := func(typed string) error {
		_, err := current.With(site.Overrides{option.Name: operate.FieldValues(option, typed)})
		return err
	}
	if option.Kind == site.ListOption {
		return huh.NewText().Title(name + ", one on each line").Description(option.Help).Lines(2).ExternalEditor(false).Value(&text).Validate(check), answer
	}
	return huh.NewInput().Title(name).Description(option.Help).Value(&text).Validate(check), answer
}
