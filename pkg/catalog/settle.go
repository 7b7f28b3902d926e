package catalog

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"webindex/pkg/codec"
	"webindex/pkg/index"
	"webindex/pkg/page"
)

// slowToSettle is how many nodes take long enough for the index to get something done meanwhile.
const slowToSettle = 1000

// settle derives the site's states from what was fetched, lets the judgement
// decide what goes, and tells the index what changed. Its time is linear in the site.
func (e *editor) settle(j *judgement) {
	if len(e.anchorAt) > maxLoaded {
		e.anchorAt = nil // settling a large site needs the room
	}
	if len(e.nodes) > 2*maxLoaded {
		e.w.note(e.w.index.Drain())
	} else if len(e.nodes) > slowToSettle {
		e.w.index.Occupy()
	}
	if e.w.note(e.loadEdges()); e.w.failed() {
		return
	}
	s := e.survey(j)
	staying := e.judge(j, s)
	calm := j.complete && len(staying) == 0
	altered := make([]bool, len(e.nodes)) // the index must hear of these
	for n := range e.all() {
		was := *n
		if leaving, stays := staying[n]; stays {
			n.keep(leaving, s.depth[n.number])
		} else {
			e.conclude(n, s)
			calm = calm && n.depth != strayDepth
		}
		if n.shown != was.shown && was.shown != 0 && n.uses(was.shown) {
			e.w.note(e.w.index.SetStanding(was.shown, index.Standing{Hidden: true}))
		}
		n.dirty = n.dirty || n.finding != was.finding || n.depth != was.depth || n.shown != was.shown
		altered[n.number] = n.shown != was.shown || n.finding.cause != was.finding.cause
	}
	for n := range e.all() {
		if _, stays := staying[n]; !stays && !e.keepsWay(n) && (j.decides(n) || n.has(establishedMark) && n.shown == 0) {
			e.establish(n, j)
		}
	}
	e.relink(altered)
	e.States = e.countStates()
	e.touched, e.unsettled, e.Calm = true, false, calm
}

// starts are the start URLs in force, and those at which the last crawl began.
func (e *editor) starts() (starts []*node) {
	configured := e.Scope.Site.Starts
	if len(configured) == 0 {
		configured = append(configured, e.Scope.Site.Start)
	}
	for _, u := range configured {
		if n := e.find(e.address(u)); n != nil {
			starts = append(starts, n)
		}
	}
	for n := range e.all() {
		if n.has(startMark) {
			starts = append(starts, n)
		}
	}
	return starts
}

// keep leaves a page as it was established, and notes what is waiting.
func (n *node) keep(leaving finding, depth uint32) {
	n.change(func(r *rare) { r.leaving = leaving })
	n.depth = cmp.Or(depth, strayDepth)
	v := n.current()
	switch {
	case v.entry != 0 && (v.flags&page.Frameset == 0 || n.made == 0):
		if n.shown = v.entry; n.has(countedMark) {
			n.finding = finding{cause: ownText}
		}
	case n.made != 0:
		n.shown = n.made
	}
}

// conclude gives a node the state that the survey found.
func (e *editor) conclude(n *node, s *survey) {
	if n.finding, n.depth = s.found[n.number], s.depth[n.number]; n.leaving.cause != 0 {
		n.change(func(r *rare) { r.leaving = finding{} })
	}
	v := &n.latest
	switch {
	case !s.findable(n):
		n.shown = 0
	case v.outcome == page.Fetched && v.flags&page.Frameset == 0:
		n.shown = v.entry
	default:
		e.compose(n, s.frames(s.follow(n), nil))
		n.shown = n.made
	}
	if n.shown != n.made && n.prior == nil {
		e.dropMade(n)
	}
}

// establish makes a node's present state the one that a later crawl must not lightly undo.
func (e *editor) establish(n *node, j *judgement) {
	if n.depth == 0 && n.latest.answered() && j.decides(n) {
		e.empty(n)
	}
	if e.dropPrior(n); n.shown != n.made {
		e.dropMade(n)
	}
	n.mark(establishedMark, n.shown != 0 && !e.site.Received)
	n.mark(countedMark, n.finding.cause.indexed() && !e.site.Received)
}

// compose gives a node an entry with the text of other pages, or with none, unless it has that already.
func (e *editor) compose(n *node, parts []*node) {
	record := parts[0].latest.fetched()
	e.buffer = codec.AppendString(e.buffer[:0], record.Type)
	for _, part := range parts {
		e.buffer = append(e.buffer, part.latest.text[:]...)
		record.Flags |= part.latest.flags & shownFlags
	}
	recipe := xxh3.Hash(e.buffer)
	if recipe == n.recipe && n.shown == n.made {
		e.w.note(e.w.index.Relabel(n.made, record.Modified, record.Flags&shownFlags))
		return
	}
	var texts []*page.Text
	for _, part := range parts {
		if part.latest.entry != 0 {
			text, err := e.w.index.Text(part.latest.entry)
			if e.w.note(err); err == nil {
				texts = append(texts, text)
			}
		}
	}
	e.dropMade(n)
	made := e.put(n, record, joinTexts(texts))
	n.change(func(r *rare) { r.made, r.recipe = made, recipe })
}

// joinTexts appends the frames' titles and bodies to the first text. Their anchors lead nowhere in a frameset.
func joinTexts(texts []*page.Text) *page.Text {
	if len(texts) == 0 {
		return new(page.Text)
	}
	joined := *texts[0]
	joined.Sections, joined.Marks = slices.Clone(joined.Sections), slices.Clone(joined.Marks)
	body := []byte(joined.Body)
	add := func(block string) uint32 {
		if len(body) > 0 && block != "" {
			body = append(body, '\n')
		}
		body = append(body, block...)
		return uint32(len(body) - len(block))
	}
	for _, text := range texts[1:] {
		if joined.Title = cmp.Or(joined.Title, text.Title); text.Title != joined.Title {
			add(text.Title)
		}
		joined.Description, joined.Keywords = cmp.Or(joined.Description, text.Description), cmp.Or(joined.Keywords, text.Keywords)
		joined.Language = cmp.Or(joined.Language, text.Language)
		at := add(text.Body)
		for _, s := range text.Sections {
			joined.Sections = append(joined.Sections, page.Section{Start: at + s.Start, HeadingEnd: at + s.HeadingEnd, Level: s.Level})
		}
		for _, m := range text.Marks {
			joined.Marks = append(joined.Marks, page.Mark{Start: at + m.Start, End: at + m.End, Kind: m.Kind})
		}
	}
	joined.Body = string(body)
	return &joined
}

func (g *graph) countStates() map[page.State]int {
	var byCause [len(causeStates)]int
	for n := range g.all() {
		byCause[n.finding.cause]++
	}
	states := map[page.State]int{}
	for c, count := range byCause {
		if count > 0 && cause(c) != offSite {
			states[causeStates[c]] += count
		}
	}
	return states
}
