package kernel

import (
	"slices"
	"strings"
)

// People are users and groups of users, by their names.
type People struct {
	Users  []string `cbor:"1,keyasint,omitempty"`
	Groups []string `cbor:"2,keyasint,omitempty"`
}

// IsZero tells whether nobody is named.
func (p People) IsZero() bool { return len(p.Users) == 0 && len(p.Groups) == 0 }

// Include tells whether a user is named, or is in a group that is.
func (p People) Include(user string, groupsOfUser []string) bool {
	isNamed := func(group string) bool { return slices.Contains(p.Groups, group) }
	return slices.Contains(p.Users, user) || slices.ContainsFunc(groupsOfUser, isNamed)
}

// Union returns the names that are in either, each once.
func (p People) Union(other People) People {
	return People{Users: distinct(p.Users, other.Users), Groups: distinct(p.Groups, other.Groups)}
}

// Except returns the names that the other lacks. It does not look into groups.
func (p People) Except(other People) People {
	return People{Users: without(p.Users, other.Users), Groups: without(p.Groups, other.Groups)}
}

// Intersect returns the names that are in both. It does not look into groups.
func (p People) Intersect(other People) People { return p.Except(p.Except(other)) }

func (p People) String() string { return strings.Join(slices.Concat(p.Users, p.Groups), ", ") }

func distinct(first, second []string) (names []string) {
	seen := map[string]bool{}
	for _, name := range slices.Concat(first, second) {
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	return names
}

func without(names, unwanted []string) (kept []string) {
	isUnwanted := map[string]bool{}
	for _, name := range unwanted {
		isUnwanted[name] = true
	}
	for _, name := range names {
		if !isUnwanted[name] {
			kept = append(kept, name)
		}
	}
	return kept
}
