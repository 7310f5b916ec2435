package oracletest

import (
	"io/fs"

	"github.com/bpelrun/bpelrun"
)

const (
	travelEntry = services + "TravelApproval/TravelApprovalService"
	employees   = "EmployeeTravelStatus"
	economy     = `<travelClass xmlns="http://packtpub.com/service/employee/">Economy</travelClass>`
)

func travelRequest(more string) string {
	return `<t:TravelApproval xmlns:t="http://packtpub.com/bpel/travel/"><employee><FirstName>A</FirstName><LastName>B</LastName><Department>C</Department></employee>` +
		`<flightData><RequestNo>1</RequestNo><OriginFrom>Ljubljana</OriginFrom><DestinationTo>Paris</DestinationTo>` +
		`<DesiredDepartureDate>2010-06-14+02:00</DesiredDepartureDate><DesiredReturnDate>2010-06-20+02:00</DesiredReturnDate></flightData>` + more + `</t:TravelApproval>`
}

func travelApproval(r *rig, project fs.FS) {
	r.bind(employees, economy)
	r.deploy(project)
	r.want(r.post(travelEntry, "", travelRequest("")), "reservationData/FlightNo", "N4533", "Confirmed", "true")
	r.stop()
	travelWithEmulatedAirlines(r, project)
}

// travelWithEmulatedAirlines has the values of the makers' own test.
func travelWithEmulatedAirlines(r *rig, project fs.FS) {
	const namespace = ` xmlns:a="http://packtpub.com/service/airline/"`
	r.bind("AmericanAirlines")
	r.bind("DeltaAirlines")
	r.deploy(project)
	replies := make(chan document, 1)
	go func() { replies <- r.post(travelEntry, "", travelRequest("")) }()
	offer := func(airline, flight, price string) {
		r.callBack(r.callsOf(airline, 1)[0], `<a:confirmationData`+namespace+`><FlightNo>`+flight+`</FlightNo><Price>`+price+`</Price></a:confirmationData>`)
	}
	offer("DeltaAirlines", "N3432", "330.72")
	offer("AmericanAirlines", "N3124", "300.73")
	r.callBack(r.callsOf("AmericanAirlines", 2)[1], `<a:reservationData`+namespace+`><FlightNo>N3124</FlightNo><Confirmed>true</Confirmed></a:reservationData>`)
	r.want(<-replies, "reservationData/FlightNo", "N3124", "Confirmed", "true")
}

func travelFaultPolicy(r *rig, project fs.FS) {
	r.bind(employees, economy, down, economy)
	r.deploy(project)
	r.post(travelEntry, r.replyTo(addressing2005, "urn:1"), travelRequest(""))
	r.want(r.callsOf("caller", 1)[0].document, "reservationData/FlightNo", "N4533", "Confirmed", "true")
	r.post(travelEntry, r.replyTo(addressing2005, "urn:2"), travelRequest(""))
	incident := r.onlyIncident()
	r.contains(incident.Cause, "remoteFault")
	r.must(r.engine.Resolve(r.Context(), incident.ID, bpelrun.Retry))
	r.want(r.callsOf("caller", 2)[1].document, "RelatesTo", "urn:2", "reservationData/FlightNo", "N4533", "Confirmed", "true")
}

func travelFlowN(r *rig, project fs.FS) {
	r.bind(employees, economy)
	r.deploy(project)
	var links string
	for _, airline := range []string{"AmericanAirlines", "DeltaAirlines"} {
		links += `<t:AirlineLink>` + reference(addressing2003, "EndpointReference", base+services+airline+"/TicketService") + `</t:AirlineLink>`
	}
	r.post(travelEntry, r.replyTo(addressing2005, "urn:1"), travelRequest(`<airlineData>`+links+`</airlineData>`))
	r.want(r.callsOf("caller", 1)[0].document, "confirmationData/FlightNo", "N4533", "TravelClass", "Economy", "Price", "312", "Approved", "true")
}
