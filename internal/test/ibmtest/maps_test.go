package ibmtest

import (
	"fmt"
	"testing"
)

const callsMap = `other = ((com.ibm.websphere.bo.BOFactory) new com.ibm.websphere.sca.ServiceManager().locateService("com/ibm/websphere/bo/BOFactory")).create("urn:types", "Item");
java.util.HashMap from = new java.util.HashMap(), to = new java.util.HashMap();
from.put("In", item);
to.put("Out", other);
((com.ibm.wbiserver.map.MapService) new com.ibm.websphere.sca.ServiceManager().locateService("com/ibm/wbiserver/map/MapService"))
	.transform("urn:maps", "Label", from, to, null);
result = other.getString("name") + " " + other.get("urgent");`

func withMap(transforms ...string) workspace {
	text := `<businessObjectMap targetNamespace="urn:maps"><name>Label</name><inputBusinessObjectVariable name="In"/><outputBusinessObjectVariable name="Out"/>` +
		`<tempVariable><simpleTypeTempVar name="Kind" value="green "/></tempVariable>`
	for i, transform := range transforms {
		text += fmt.Sprintf(`<propertyMap executionOrder="%d">%s</propertyMap>`, i+1, transform)
	}
	return front("", snippet(callsMap)).with("Library/maps/Label.map", text+`</businessObjectMap>`)
}

const (
	fromName = `<input businessObjectVariableRef="In" property="name"/>`
	toName   = `<output businessObjectVariableRef="Out" property="name"/>`
	toUrgent = `<output businessObjectVariableRef="Out" property="urgent"/>`
)

func TestMaps(t *testing.T) {
	for want, w := range map[string]workspace{
		"tea true":        withMap(`<move>`+fromName+toName+`</move>`, `<set value="true">`+toUrgent+`</set>`),
		"green tea false": withMap(`<join><input businessObjectVariableRef="Kind"/>`+fromName+toName+`</join>`, `<move><input businessObjectVariableRef="In" property="urgent"/>`+toUrgent+`</move>`),
	} {
		e := w.start(t)
		clear(w)
		e.Restart(0)
		contains(t, outcome(e.Request("Front", "order", anOrder)), `"`+want+`"`)
	}
}

func TestAnyOtherMapNeedsABinding(t *testing.T) {
	for _, transform := range []string{`<custom>` + fromName + toName + `</custom>`, `<join delimiter=",">` + fromName + toName + `</join>`} {
		contains(t, fmt.Sprint(withMap(transform).findings()), "BR130")
	}
}
