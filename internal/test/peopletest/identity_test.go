package peopletest

import (
	"strings"
	"testing"
	"testing/fstest"
)

// The workflows that WSO2's Identity Server generates have these three habits.
func TestHabitsOfGeneratedWorkflows(t *testing.T) {
	files := process("", `<assign><copy><from><literal><htt:organizationalEntity> </htt:organizationalEntity></literal></from><to variable="team"/></copy>
<copy><from xmlns:ode="http://www.apache.org/ode/type/extension">ode:insert-as-last-into($team, $role)</from><to variable="team"/></copy></assign>`+
		inline("T", roles("potentialOwners", "$team")))
	files["p.bpel"].Data = []byte(strings.NewReplacer("<partnerLinks>", `<extensions xmlns=""><extension/></extensions><partnerLinks>`,
		`<variable name="out" messageType="t:Verdict"/>`, `<variable name="out" messageType="t:Verdict"><from><literal><t:verdict><ok/></t:verdict></literal></from></variable>
<variable name="role" element="htt:group"><from>'clerks'</from></variable>`).Replace(string(files["p.bpel"].Data)))
	files["deploy.xml"] = &fstest.MapFile{Data: []byte(`<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:t="urn:t"><process name="t:P"/></deploy>`)}
	r := start(t, files)
	equal(t, offeredTo(r.task()), "|clerks")
	must(t, r.complete("ann"))
}
