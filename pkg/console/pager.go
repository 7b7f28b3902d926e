package console

import (
	"net/http"
	"strconv"
	"strings"
)

const pageSize = 50

// listing is one page of a long list.
type listing[T any] struct {
	Items              []T
	First, Last, Total int
	Previous, Next     string // links; "" at either end
}

// paginate picks the page that the request's parameter "page" names.
func paginate[T any](r *http.Request, all []T) listing[T] {
	pages := max((len(all)+pageSize-1)/pageSize, 1)
	current, _ := strconv.Atoi(r.FormValue("page"))
	current = min(max(current, 1), pages)
	link := func(page int) string {
		if page < 1 || page > pages {
			return ""
		}
		parameters := r.URL.Query()
		parameters.Set("page", strconv.Itoa(page))
		return strings.TrimPrefix(r.URL.Path, "/") + "?" + parameters.Encode()
	}
	start, end := (current-1)*pageSize, min(current*pageSize, len(all))
	return listing[T]{all[start:end], start + 1, end, len(all), link(current - 1), link(current + 1)}
}
