package update_test

import (
	"fmt"
	"testing"

	"webindex/pkg/spool"
)

// behindRedirects is manyPages for a site whose start redirects to its home page, by these statuses in turn.
func behindRedirects(n int, statuses ...uint16) []visit {
	visits, from := manyPages(n), "/"
	for i, status := range statuses {
		to := fmt.Sprintf("/home%d", i)
		visits, from = append(visits, answer(from, status, to)), to
		visits[0].URL = visits[len(visits)-1].Target
	}
	return visits
}

var startRedirects = [][]uint16{{}, {302}, {301}, {301, 302}}

func TestAMassRemovalIsHeldBehindARedirectingStart(t *testing.T) {
	for name, disaster := range disasters {
		for _, statuses := range startRedirects[1:] {
			for _, startToo := range []bool{false, true} {
				t.Run(fmt.Sprint(name, statuses, startToo), func(t *testing.T) {
					a, visits := newSite(t), behindRedirects(24, statuses...)
					a.crawl(visits...)
					var struck []visit
					for _, v := range visits {
						if v.Target == "" || startToo {
							struck = append(struck, disaster(v)...)
						} else {
							struck = append(struck, v)
						}
					}
					h := a.header(spool.WholeCrawl)
					first := len(disaster(visits[0]))
					a.write(h, nil, struck[:first]...)
					a.update()
					a.write(next(h), a.end(), struck[first:]...)
					a.update()
					a.originals(25, true)
					if !startToo || statuses[0] == 302 && len(statuses) == 1 { // else a URL that was no page has become one
						a.finds("notice")
					}
					a.crawl(struck...)
					a.originals(25, true)
					a.crawl(visits...)
					a.originals(25, false)
				})
			}
		}
	}
}

func TestARedirectToAFailingNoticeIsAnOutage(t *testing.T) {
	for _, statuses := range startRedirects {
		for _, startToo := range []bool{false, true} {
			t.Run(fmt.Sprint(statuses, startToo), func(t *testing.T) {
				a, visits := newSite(t), behindRedirects(5, statuses...)
				a.crawl(visits...)
				outage := []visit{answer("/notice", 503)}
				for _, v := range visits {
					if v.Target == "" || startToo {
						v = answer(string(v.URL), 302, "/notice")
					}
					outage = append(outage, v)
				}
				for range 2 {
					a.crawl(outage...)
					a.originals(6, false)
					a.now = a.now.Add(20 * day)
				}
				a.crawl(outage...)
				a.originals(0, false)
				a.crawl(visits...)
				a.originals(6, false)
			})
		}
	}
}

func TestEditsBehindTemporaryRedirectsAreNoMassRemoval(t *testing.T) {
	a := newSite(t)
	for _, edition := range []string{"original", "revised"} {
		var visits []visit
		for i, v := range manyPages(24) {
			moved := answer(string(v.URL), 302, "/real"+string(v.URL))
			v.URL, v.body = moved.Target, edition+" "+word(i)
			visits = append(visits, moved, v)
		}
		a.crawl(visits...)
	}
	a.originals(0, false)
	a.holds(25)
	a.finds(`"revised `+word(3)+`"`, "/p2")
}

func TestAStartThatRedirectsAwayStaysAsLongAsItsSite(t *testing.T) {
	a := newSite(t)
	a.crawl(manyPages(2)...)
	for _, left := range []int{3, 3, 0} {
		a.now = a.now.Add(20 * day)
		end := a.end()
		end.Failure = "it redirects outside the site"
		a.write(a.header(spool.WholeCrawl), end, answer("/", 302, "http://login.test/"))
		a.update()
		a.originals(left, false)
	}
}
