package console

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"webindex/pkg/operate"
	"webindex/pkg/site"
)

type siteForm struct {
	URL          string // of a site being added
	Common, Rare []field
	Open         bool // the rare settings are shown, since one of them is at fault
}

type field struct {
	site.Option
	Value string
	// Was is the value that the form first showed. Only what differs from it is saved, so
	// the rest goes on following the settings file, and a change made meanwhile is not undone.
	Was     string
	Default string // the settings file's, if the site has its own
	Problem string
}

func (f field) Switch() bool { return f.Kind == site.SwitchOption }
func (f field) List() bool   { return f.Kind == site.ListOption }

// form gives the form for a site's settings, with what the request's form holds, and the change that it asks for.
func (c *Console) form(r *http.Request, current site.Settings, own site.Overrides) (form siteForm, change operate.Change) {
	defaults := c.operator.Home.Settings.Site.Settings
	form.URL, change.Settings = r.FormValue("url"), site.Overrides{}
	for _, option := range site.Options {
		name := string(option.Name)
		f := field{Option: option, Was: strings.Join(option.Values(&current), "\n")}
		if _, set := own[option.Name]; set {
			f.Default = operate.Phrase(option.Values(&defaults))
		}
		if f.Value = f.Was; r.PostForm.Has("was-" + name) {
			f.Was, f.Value = r.PostFormValue("was-"+name), r.PostFormValue(name)
			if f.Switch() {
				f.Value = strconv.FormatBool(f.Value == "true")
			}
		}
		switch values := operate.FieldValues(option, f.Value); {
		case slices.Contains(r.PostForm["reset"], name):
			change.Reset = append(change.Reset, option.Name)
		case !slices.Equal(values, operate.FieldValues(option, f.Was)):
			change.Settings[option.Name] = values
			if _, err := current.With(site.Overrides{option.Name: values}); err != nil {
				f.Problem = strings.TrimPrefix(err.Error(), name+": ")
			}
		}
		if operate.Common(option) {
			form.Common = append(form.Common, f)
		} else {
			form.Rare, form.Open = append(form.Rare, f), form.Open || f.Problem != ""
		}
	}
	return form, change
}

func addScreen(form siteForm) *screen {
	return &screen{template: "add", Title: "Add a site", Section: "sites", Data: form}
}

func (c *Console) addForm(r *http.Request) (*screen, error) {
	form, _ := c.form(r, c.operator.Home.Settings.Site.Settings, nil)
	return addScreen(form), nil
}

func (c *Console) add(r *http.Request) (*screen, error) {
	form, change := c.form(r, c.operator.Home.Settings.Site.Settings, nil)
	added, err := c.operator.Add(r.Context(), form.URL, change.Settings)
	if err != nil {
		return again(addScreen(form), err)
	}
	return then(sitePath(added.ID), "%s", strings.Join(append([]string{added.String()}, added.Caveats...), "; "))
}

func (c *Console) settingsForm(r *http.Request, d *operate.Details) (*screen, error) {
	form, _ := c.form(r, d.Settings, d.Own)
	return &screen{template: "settings", Tab: "Settings", Data: form}, nil
}

func (c *Console) saveSettings(r *http.Request, d *operate.Details) (*screen, error) {
	form, change := c.form(r, d.Settings, d.Own)
	outcomes, err := c.operator.Set(r.Context(), only(d), change)
	if err != nil {
		return again(&screen{template: "settings", Tab: "Settings", Data: form}, err)
	}
	c.runner.update()
	return report(sitePath(d.ID), outcomes, nil)
}
