package site

import (
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// spell gives a parsed URL its one spelling; it fails for other schemes and overlong URLs.
func spell(parsed *whatwg.Url) (URL, bool) {
	scheme := parsed.Scheme()
	if scheme != "http" && scheme != "https" {
		return "", false
	}
	host := strings.TrimRight(parsed.Hostname(), ".")
	if host == "" {
		return "", false
	}
	if port := parsed.Port(); port != "" {
		host += ":" + port
	}
	u := scheme + "://" + host + dropPathSession(NormalizeEscapes(parsed.Pathname()))
	if query := dropNoise(NormalizeEscapes(parsed.Query())); query != "" {
		u += "?" + query
	}
	return URL(u), len(u) <= MaxURLLength
}

// NormalizeEscapes writes percent-escapes in capitals, decodes those of
// unreserved characters (RFC 3986, 6.2.2) and escapes a % that starts none.
func NormalizeEscapes(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] != '%' {
			out = append(out, text[i])
			continue
		}
		c := byte('%')
		if i+2 < len(text) && unhex(text[i+1]) >= 0 && unhex(text[i+2]) >= 0 {
			c = byte(unhex(text[i+1])<<4 | unhex(text[i+2]))
			i += 2
		}
		if unreserved(c) {
			out = append(out, c)
		} else {
			out = append(out, '%', digits[c>>4], digits[c&15])
		}
	}
	return string(out)
}

func unhex(c byte) int {
	switch {
	case c >= '0' && c <= '9':
		return int(c - '0')
	case c|0x20 >= 'a' && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return -1
}

func unreserved(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

// dropPathSession removes the ;jsessionid=… that Java servers append to a path.
func dropPathSession(path string) string {
	semicolon := strings.LastIndexByte(path, ';')
	if semicolon < 0 || strings.Contains(path[semicolon:], "/") || !isNoise(path[semicolon+1:]) {
		return path
	}
	if rest := path[:semicolon]; !strings.HasSuffix(rest, "/.") && !strings.HasSuffix(rest, "/..") {
		return dropPathSession(rest)
	}
	return path
}

// dropNoise removes session ids and tracking parameters, and keeps the order of the rest.
func dropNoise(query string) string {
	if query == "" {
		return ""
	}
	var kept []string
	for parameter := range strings.SplitSeq(query, "&") {
		if parameter != "" && !isNoise(parameter) {
			kept = append(kept, parameter)
		}
	}
	return strings.Join(kept, "&")
}

func isNoise(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	name = strings.ToLower(name)
	switch name {
	case "jsessionid", "phpsessid", "cfid", "cftoken", "zenid", "oscsid",
		"gclid", "gclsrc", "dclid", "gbraid", "wbraid", "fbclid", "msclkid", "yclid", "twclid", "igshid",
		"mc_cid", "mc_eid", "_ga", "_gl", "_hsenc", "_hsmi", "mkt_tok":
		return true
	case "sid", "sessid", "sessionid", "session_id":
		// A short value is more likely a story or a conference session than a visitor.
		return len(value) >= 16
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "aspsessionid")
}
