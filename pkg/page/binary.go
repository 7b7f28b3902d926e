package page

import (
	"math"

	"webindex/pkg/codec"
	"webindex/pkg/site"
)

// Append adds the validators: ETag, Last-Modified, and the 16 bytes of the hash.
func (v *Validators) Append(b []byte) []byte {
	return append(codec.AppendString(codec.AppendString(b, v.ETag), v.LastModified), v.Hash[:]...)
}

// Decode reads what Append wrote.
func (v *Validators) Decode(d *codec.Decoder) {
	v.ETag, v.LastModified = d.Text(), d.Text()
	copy(v.Hash[:], d.Fixed(len(v.Hash)))
}

// Append adds the record's fields in the order of their declaration, but for
// its links, which each container stores in its own compact way.
func (r *Record) Append(b []byte) []byte {
	b = codec.AppendString(b, r.URL)
	b = codec.AppendUint(codec.AppendUint(b, r.Outcome), r.Status)
	b = codec.AppendTime(codec.AppendString(b, r.Reason), r.At)
	b = codec.AppendTime(r.Validators.Append(b), r.Modified)
	b = codec.AppendUint(codec.AppendString(b, r.Type), r.Flags)
	return codec.AppendString(b, r.Target)
}

// Decode reads what Append wrote.
func (r *Record) Decode(d *codec.Decoder) {
	r.URL = site.URL(d.Text())
	r.Outcome, r.Status = Outcome(d.UpTo(int(Listing))), uint16(d.UpTo(math.MaxUint16))
	r.Reason, r.At = d.Text(), d.Time()
	r.Validators.Decode(d)
	r.Modified = d.Time()
	r.Type, r.Flags = Type(d.Text()), Flags(d.UpTo(math.MaxUint8))
	r.Target = site.URL(d.Text())
}

// Append adds the text: title, description, keywords, language and body; the
// excerpt's start; the sections, each as the gap since the last heading's end,
// the heading's length × 8 + the level, and the anchor; and the marks, each as the
// gap since the last one's end, and the length × 2, plus 1 for emphasis.
func (t *Text) Append(b []byte) []byte {
	for _, field := range [...]string{t.Title, t.Description, t.Keywords, string(t.Language), t.Body} {
		b = codec.AppendString(b, field)
	}
	b = codec.AppendUint(b, t.ExcerptStart)
	b = codec.AppendUint(b, len(t.Sections))
	at := uint32(0)
	for _, s := range t.Sections {
		b = codec.AppendUint(codec.AppendUint(b, s.Start-at), uint64(s.HeadingEnd-s.Start)<<levelBits|uint64(s.Level))
		b = codec.AppendString(b, s.Anchor)
		at = s.HeadingEnd
	}
	b = codec.AppendUint(b, len(t.Marks))
	at = 0
	for _, m := range t.Marks {
		b = codec.AppendUint(codec.AppendUint(b, m.Start-at), uint64(m.End-m.Start)<<kindBits|uint64(m.Kind))
		at = m.End
	}
	return b
}

const levelBits, kindBits = 3, 1

// maxRuns is above the sections or marks of any page or frameset; it bounds the memory that a peer's bytes can take.
const maxRuns = 1 << 22

// Decode reads what Append wrote; every offset that it accepts lies within the body.
func (t *Text) Decode(d *codec.Decoder) {
	*t = Text{Title: d.Text(), Description: d.Text(), Keywords: d.Text(), Language: Language(d.Text()), Body: d.Text()}
	t.ExcerptStart = uint32(d.UpTo(len(t.Body)))
	at := 0
	// run reads a gap, and a length with a tag of some bits.
	run := func(bits int) (start, end uint32, tag uint8) {
		at += d.UpTo(len(t.Body) - at)
		start = uint32(at)
		tagged := d.UpTo((len(t.Body)-at+1)<<bits - 1)
		at += tagged >> bits
		return start, uint32(at), uint8(tagged & (1<<bits - 1))
	}
	if n := d.UpTo(min(d.Len(), maxRuns)); n > 0 {
		t.Sections = make([]Section, n)
	}
	for i := range t.Sections {
		start, end, level := run(levelBits)
		t.Sections[i] = Section{Start: start, HeadingEnd: end, Level: level, Anchor: d.Text()}
	}
	at = 0
	if n := d.UpTo(min(d.Len(), maxRuns)); n > 0 {
		t.Marks = make([]Mark, n)
	}
	for i := range t.Marks {
		start, end, kind := run(kindBits)
		t.Marks[i] = Mark{Start: start, End: end, Kind: MarkKind(kind)}
	}
}
