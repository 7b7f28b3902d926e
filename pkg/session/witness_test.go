package session

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestWitnessSeesBreaches(t *testing.T) {
	witness := NewWitness(time.Millisecond, time.Hour)
	server := httptest.NewUnstartedServer(nil)
	server.Config = witness.Server(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Start()
	defer server.Close()
	first, second := &http.Client{Transport: &http.Transport{}}, &http.Client{Transport: &http.Transport{}}
	for _, step := range []struct {
		client *http.Client
		want   Conduct
	}{
		{first, Conduct{Requests: 1}},
		{first, Conduct{Requests: 2, ShortGaps: 1}},
		{second, Conduct{Requests: 3, ShortGaps: 2, SecondConnections: 1}},
	} {
		response, err := step.client.Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if got := witness.Conduct(); got != step.want {
			t.Errorf("got %+v, want %+v", got, step.want)
		}
	}
}
