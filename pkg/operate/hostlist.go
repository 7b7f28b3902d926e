package operate

// An exported host list is one JSON object. Every key but a site's url may be absent:
//
//	{
//	"version": 1,
//	"sites": [
//	  {"url": "https://example.org/", "start": "https://example.org/home.html", "starts": ["https://example.org/~ann/"],
//	   "settings": {"delay": "2s", "exclude": ["/a/", "/b/"]}, "promoted": true, "disabled": true, "source": "peer-name"}
//	],
//	"blocks": [{"url": "https://example.org/~bob/", "prefix": true, "reason": "left the university"}],
//	"rejected": ["ads.example.com"],
//	"informed": [{"host": "example.org", "at": "2027-01-02T15:04:05Z"}]
//	}

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"webindex/pkg/codec"
	"webindex/pkg/home"
	"webindex/pkg/hostdb"
	"webindex/pkg/site"
	"webindex/pkg/spelling"
)

const hostListVersion = 1

type hostList struct {
	sites    []listedSite
	blocks   []site.Block
	rejected []hostdb.ExternalHost
	informed []listedNotice
}

type listedSite struct {
	URL      site.URL                          `json:"url"`
	Start    site.URL                          `json:"start,omitempty"`
	Starts   []site.URL                        `json:"starts,omitempty"`
	Settings map[site.OptionName]settingValues `json:"settings,omitempty"`
	Promoted bool                              `json:"promoted,omitempty"`
	Disabled bool                              `json:"disabled,omitempty"`
	Source   hostdb.PeerName                   `json:"source,omitempty"`

	overrides site.Overrides // Settings, once checked
}

type listedNotice struct {
	Host string    `json:"host"`
	At   time.Time `json:"at"`
}

// settingValues is a list of strings, or one string, number or boolean.
type settingValues []string

func (v settingValues) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return json.Marshal(v[0])
	}
	return json.Marshal(append([]string{}, v...))
}

func (v *settingValues) UnmarshalJSON(data []byte) error {
	switch *v = []string{string(data)}; data[0] {
	case '[':
		return json.Unmarshal(data, (*[]string)(v))
	case '"':
		return json.Unmarshal(data, &(*v)[0])
	case '{', 'n':
		return fmt.Errorf("%s is not a setting's value; write it like \"2s\" or [\"/a/\", \"/b/\"]", data)
	}
	return nil
}

// readHostList reads an exported list or a plain list of URLs.
func readHostList(name, text string) (list hostList, err error) {
	if bare := remark.ReplaceAllString(text, ""); strings.HasPrefix(strings.TrimSpace(bare), "{") {
		return readExported(name, bare)
	}
	err = eachEntry(name, text, func(entry string) error {
		start, err := parseListed(entry)
		list.sites = append(list.sites, listedSite{Start: start})
		return err
	})
	return list, err
}

// listReader walks an exported list item by item, to know the line of a bad one.
type listReader struct {
	*json.Decoder
	text string
	item int64 // the offset before the item in hand
}

func readExported(name, text string) (hostList, error) {
	var list hostList
	r := &listReader{Decoder: json.NewDecoder(strings.NewReader(text)), text: text}
	r.DisallowUnknownFields()
	err := r.object(&list)
	if err == nil {
		return list, nil
	}
	message := strings.TrimPrefix(err.Error(), "json: ")
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		message = fmt.Sprintf("%s cannot be a JSON %s; write it as hostmanage export does", cmp.Or(mismatch.Field, "this"), mismatch.Value)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		message = "the file is cut short; export it again"
	} else if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		message = "this is not JSON (" + message + "); look for a stray or missing comma or quote"
	} else if strings.HasPrefix(message, "unknown field") {
		message += "; correct or remove it"
	}
	rest := strings.TrimLeft(text[r.item:], ",: \t\n")
	return list, mistakef("%s line %d: %s", name, 1+strings.Count(text[:len(text)-len(rest)], "\n"), message)
}

func (r *listReader) token() (json.Token, error) {
	r.item = r.InputOffset()
	return r.Token()
}

func (r *listReader) object(list *hostList) error {
	_, err := r.token()
	for err == nil && r.More() {
		var key json.Token
		if key, err = r.token(); err != nil {
			break
		}
		switch key {
		case "version":
			var version json.Number
			if err = r.Decode(&version); err == nil {
				number, _ := version.Float64() // Decode has checked it
				err = codec.CheckVersion(uint64(min(max(number, 0), math.MaxUint32)), hostListVersion)
			}
		case "sites":
			err = readArray(r, &list.sites, (*listedSite).check)
		case "blocks":
			err = readArray(r, &list.blocks, func(b *site.Block) (err error) {
				if b.Reason = strings.TrimSpace(b.Reason); b.Reason == "" {
					return errors.New(`a takedown needs its "reason"`)
				}
				b.URL, err = site.Parse(string(b.URL))
				return err
			})
		case "rejected":
			err = readArray(r, &list.rejected, func(host *hostdb.ExternalHost) (err error) {
				*host, err = ParseExternalHost(string(*host))
				return err
			})
		case "informed":
			err = readArray(r, &list.informed, func(*listedNotice) error { return nil })
		default:
			err = fmt.Errorf("a host list has no key %q; %s", key, spelling.Suggest(fmt.Sprint(key), []string{"version", "sites", "blocks", "rejected", "informed"}))
		}
	}
	if err == nil {
		_, err = r.token()
	}
	if err != nil {
		return err
	}
	if r.item = r.InputOffset(); len(home.Lines(r.text[r.item:])) > 0 {
		return errors.New("more follows the end of the list; import one list at a time")
	}
	return nil
}

func readArray[T any](r *listReader, items *[]T, check func(*T) error) error {
	if open, err := r.token(); err != nil || open == nil {
		return err
	} else if open != json.Delim('[') {
		return errors.New("a list in [ ] belongs here")
	}
	for r.More() {
		var item T
		r.item = r.InputOffset()
		if err := r.Decode(&item); err != nil {
			return err
		}
		if err := check(&item); err != nil {
			return err
		}
		*items = append(*items, item)
	}
	_, err := r.token()
	return err
}

// check puts all that a person may have edited in its one spelling.
func (s *listedSite) check() error {
	u, err := site.Parse(string(s.URL))
	if err != nil {
		return err
	}
	typed := site.Overrides{}
	for name, values := range s.Settings {
		typed[name] = values
	}
	if s.overrides, err = tidy(typed); err != nil {
		return err
	}
	s.URL, s.Source = u.Folder(), ParseSource(string(s.Source))
	if s.Start, err = parseStart(site.Bounds{Root: s.URL}, string(cmp.Or(s.Start, u))); err != nil {
		return err
	}
	if s.Start.Folder() != s.URL {
		return fmt.Errorf("the start %s is not a page of the folder %s; list it under \"starts\"", s.Start, s.URL)
	}
	for i, start := range s.Starts {
		if s.Starts[i], err = parseStart(site.Bounds{Root: s.URL, Subdomains: true}, string(start)); err != nil {
			return err
		}
	}
	return nil
}
