package javatest

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

// answersOfTheJDK has snippets, with what OpenJDK 17 prints for p and the class of what it throws, in UTC and en_US.
//
//go:embed testdata/jdk.txt
var answersOfTheJDK string

func TestJavaGivesTheResultsOfTheJDK(t *testing.T) {
	for line := range strings.Lines(answersOfTheJDK) {
		java, want, _ := strings.Cut(strings.TrimSpace(line), " ==> ")
		java = regexp.MustCompile(`\bp\(`).ReplaceAllString(java, "System.out.println(")
		java = `try {` + java + `} catch (Exception thrown) { System.out.println(("" + thrown).split(":")[0]); }`
		e, request := buy(t, ibmHead, snippet("Work", java), bpelrun.Options{})
		got, _, _ := strings.Cut(strings.ReplaceAll(outcome(e, request), "> <", "><"), ` {"id"`)
		if strings.Trim(got, " ") != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestVariablesHaveTheClassesOfTheirTypes(t *testing.T) {
	const java = `n = 2000000000; System.out.println(text + n + " " + (n + n));`
	contains(t, outcome(buy(t, ibmHead, snippet("Work", java), bpelrun.Options{})), "<null2000000000 -294967296>")
}

func TestJavaWhoseResultWouldDifferNeedsABinding(t *testing.T) {
	for java, want := range map[string]string{
		`if (text == "a") n = 1;`:                 "equals compares their values",
		`if (order.getString("id") != "") n = 1;`: "equals compares their values",
		`if (n == new Integer(1)) n = 1;`:         "equals compares their values",
		`int[][] m = new int[2][2];`:              "several dimensions",
		`text = String.format("%x", n);`:          `the format "%x"`,
		`text = String.format("%f", 1f);`:         "is given a float",
		`new SimpleDateFormat("G");`:              "the letter G",
		`switch (n) { case 1: continue; }`:        "continue is outside a loop",
	} {
		contains(t, findingsOf(ibmHead, snippet("Work", java)), "BR130", want)
	}
}

func TestJavaCannotCatchWhatOnlyScriptsLack(t *testing.T) {
	for java, want := range map[string]string{
		`"a".matches("(?=a)a");`:                                            "error parsing regexp",
		`new StringBuffer().indexOf("a");`:                                  "does not have the method indexOf",
		`new HashMap().put(1, 2);`:                                          "must be strings",
		`BigDecimal b = BigDecimal.TEN; while (true) b = b.multiply(b);`:    "more than 300 digits",
		`List<Integer> l = Arrays.asList(100000); n = l.get(0) * l.get(0);`: "add a cast",
	} {
		activities := catchingAll(snippet("Work", `try {`+java+`} catch (Exception e) {}`))
		contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{})), "runtimeFailure", want)
	}
}

func TestGrowthMeetsTheLimitsOfTheStep(t *testing.T) {
	const large = `StringBuilder b = new StringBuilder("x"); for (int i = 0; i < 20; i++) b.append(b);`
	for _, java := range []string{
		`String s = "x"; while (true) s += s;`,
		`List l = new ArrayList(); l.add(1); while (true) l.addAll(l);`,
		`int[] a = new int[2000000000];`,
		`while (true) try { while (true) order.createDataObject("item"); } catch (Throwable e) {} finally { n = 2; }`,
		`while (true) order.getList("item").addAll(copier.copy(order).getList("item"));`,
		`while (true) switch (1) { default: }`,
		large + `List l = new ArrayList(); for (int i = 0; i < 500; i++) l.add(b); l.toString();`,
		large + `String s = b.toString(); s.substring(0, 2000).replaceAll("x", s.substring(0, 100000));`,
		large + `String s = b.toString(); while (true) s = String.format("%s%s", s, s);`,
	} {
		t.Run(java, func(t *testing.T) {
			activities := catchingAll(snippet("Work", services+`order.setString("id", "b");`+java))
			limits := bpelrun.Limits{StepWork: 20_000_000, StepMemory: 32 << 20}
			contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{Limits: limits})), "limitExceeded", `{"id":"a"`)
		})
	}
}
