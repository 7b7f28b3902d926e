package query

import (
	"math"

	"webindex/pkg/index"
)

// The ranking's weights. docs/ranking.md gives the formula that they go into.
const (
	saturation   = 1.0 // BM25's k1
	lengthEffect = 0.5 // BM25's b, for the body
	bodyLimit    = 5.0 // what any number of mentions in the body adds up to
	ownLinkWorth = 0.2 // of a mention in the text of the page's own links
	variantWorth = 0.8 // of another form of the word, or a completion of it
	partWorth    = 0.2 // of the word as part of a longer one
	inexactWorth = 0.8 // of a page's score for a word that it never has as typed
	pieceWorth   = 0.4 // of the words of a dotted name; the rest goes to the whole
	synonymWorth = 0.8

	innerLinkWeight = 2.0
	outerLinkWeight = 3.0

	nearWeight       = 0.4  // of the commoner word's rarity, for two words side by side
	importanceWeight = 0.15 // the most that importance adds

	linkNameWeight = 0.15
)

// fieldWeights are what a first mention in a field adds, in mentions in the body.
var fieldWeights = [index.Body]float64{
	index.Lead: 3, index.Term: 4, index.Emphasis: 1.5, index.Heading: 4,
	index.Title: 5, index.URL: 3, index.Meta: 2, index.Headline: 4,
}

// nameWeights are the share of the query's rarity that is added when it is the whole of a title or heading.
// A subheading names only a part of its page, which must not outrank a whole page on the subject.
var nameWeights = [index.Body]float64{index.Title: 0.4, index.Headline: 0.4, index.Heading: 0.15, index.Term: 0.1}

const (
	nearReach = 8 // words further apart than this gain nothing
	// In a query of more than shortQuery words, one of less rarity than this, on a fifth of the pages or more, is in no pair.
	shortQuery, leastPairedRarity = 5, 1.5
	// A word that is more than this share of a body, and is there this often, counts once.
	stuffedShare, stuffedCount = 0.25, 16
	// unit is one mention in a tally. Tallies are whole numbers, so that their sums do not depend on the order of segments.
	unit = 256
	// addressScore puts the page at a pasted URL above any that mention it.
	addressScore = 1000
	maxCount     = 1 << 12
	maxLinks     = 16
)

// tally is the evidence for one word on one page.
type tally struct {
	body uint32 // mentions, to be judged by the page's length
	head uint32 // the weight of prominent places and of link text; its top bit is asTyped
}

const asTyped = 1 << 31

func inUnits(mentions float64) uint32 { return uint32(unit * mentions) }

// markWeights is the weight of each byte of Marks.Counts.
var markWeights = makeMarkWeights()

func makeMarkWeights() (weights [2][256]uint32) {
	for half := range weights {
		for counts := range weights[half] {
			for i := range 4 {
				field, repeats := index.Field(4*half+i), [...]float64{0, 1, 1.3, 1.5}
				if field == index.Title || field == index.URL || field == index.Meta {
					repeats = [...]float64{0, 1, 1, 1}
				}
				weights[half][counts] += inUnits(fieldWeights[field] * repeats[counts>>(2*i)&index.MaxFieldCount])
			}
		}
	}
	return weights
}

// mention weighs one posting of a word in a page's own text.
func mention(count uint32, marks index.Marks) tally {
	counts := marks.Counts()
	discount := marks.LinkShare() * inUnits((1-ownLinkWorth)/index.WholeShare)
	return tally{min(count, maxCount) * (unit - discount), markWeights[0][uint8(counts)] + markWeights[1][counts>>8]}
}

// linkWeights weigh one in the text of links, by its count.
var linkWeights = func() (weights [index.OuterLinks + 1][maxLinks + 1]uint32) {
	for count := range maxLinks + 1 {
		weights[index.InnerLinks][count] = inUnits(innerLinkWeight * math.Sqrt(float64(count)))
		weights[index.OuterLinks][count] = inUnits(outerLinkWeight * math.Sqrt(float64(count)))
	}
	return weights
}()

// naming weighs one posting of a NameKey: body for the page's own headings, head for links.
func naming(family index.Family, marks index.Marks) (t tally) {
	if family != index.Content {
		return tally{head: inUnits(linkNameWeight)}
	}
	for field, weight := range nameWeights {
		if marks.Count(index.Field(field)) > 0 {
			t.body = max(t.body, inUnits(weight))
		}
	}
	return t
}

func (t tally) nameShare() float64 { return float64(t.body+t.head&^asTyped) / unit }

// rarity is BM25's inverse document frequency.
func rarity(pages, of int) float64 {
	pages = min(pages, of)
	return math.Log(1 + (float64(of-pages)+0.5)/(float64(pages)+0.5))
}

// dilution is how many mentions on a page of this length equal one on an average page.
func dilution(length uint32, perMeanLength float64) float64 {
	return 1 - lengthEffect + lengthEffect*float64(length)*perMeanLength
}

// strength is from 0 to 1: how much the page is about the word.
func (t tally) strength(length uint32, dilution float64) float64 {
	body := float64(t.body) / unit
	if body > stuffedCount && body > stuffedShare*float64(length) {
		body = 1
	}
	return strengthOf(t, body, dilution)
}

// strengthOf takes the body's mentions as given. Scores take it in float64, and their bounds in float32.
func strengthOf[F float32 | float64](t tally, body, dilution F) F {
	// The weight is head + body/(dilution + body/bodyLimit), here with one division for both steps.
	divisor := dilution + body*(1/bodyLimit)
	weight := body + divisor*F(t.head&^asTyped)/unit
	return weight / (weight + saturation*divisor) * F(typedWorth[t.head/asTyped])
}

var typedWorth = [2]float64{inexactWorth, 1}

// mostStrength is the strength on the page that would make most of the tally.
func (t tally) mostStrength() float64 { return t.strength(math.MaxUint32, dilution(0, 0)) }

// prestige is the factor for a page's importance.
func prestige(importance float32) float64 {
	return 1 + importanceWeight*float64(importance/(importance+1))
}

// closeness is from 0 to 1: how near the second word comes to standing gap positions after the first.
func closeness(first, second []uint32, gap int) float64 {
	best := nearReach
	for i, j := 0, 0; i < len(first) && j < len(second) && best > 0; {
		distance := int(second[j]) - int(first[i])
		// Which word comes next cannot be foreseen, so this takes no branch on it.
		reversed := distance >> 63
		best, i, j = min(best, max(distance-gap, -distance, 0)), i+1+reversed, j-reversed
	}
	if best == nearReach {
		return 0
	}
	return 1 / float64(1+best)
}
