package hostdb

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"webindex/pkg/codec"
	"webindex/pkg/session"
	"webindex/pkg/site"
)

func TestRecordsAreReadAsTheStandardLibraryReadsThem(t *testing.T) {
	session.Property(t, 100, func(t *rapid.T) {
		text, number := rapid.String().Draw(t, "text"), rapid.Uint32().Draw(t, "number")
		at := time.Unix(int64(number), rapid.Int64Range(0, 999_999_999).Draw(t, "nanoseconds")).UTC()
		data, err := json.Marshal(Host{
			ID: site.ID(number), Root: site.URL(text), Starts: []site.URL{"http://a.test/?a&b", site.URL(text)},
			Overrides: site.Overrides{"exclude": {text}, "start-pages": {}}, Disabled: number%2 == 0, Added: at.Truncate(time.Second), Queued: at,
			Health: Health{Crawl: number, LastError: text, Delay: site.Duration(time.Duration(number) * time.Millisecond)},
		})
		var want *Host
		if err == nil {
			err = json.Unmarshal(data, &want)
		}
		if _, cut := decode[*Host](nil, data[:int(number)%len(data)]); err != nil || !errors.Is(cut, codec.ErrCorrupt) {
			t.Fatal(err, cut)
		}
		got, err := decode[*Host](nil, data)
		clear(data) // pebble uses that memory again
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}
