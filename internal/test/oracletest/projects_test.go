package oracletest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

// projects has the test of each real project, by its folder.
var projects = map[string]func(*rig, fs.FS){
	"aircraft-proposals":   aircraftProposals,
	"array-processing":     arrayProcessing,
	"async-fault-callback": asyncFaultCallback,
	"dynamic-endpoint":     dynamicEndpoint,
	"flight-status":        flightStatus,
	"hello-11g":            runSuites,
	"hello-12c":            runSuites,
	"missing-data":         missingData,
	"parcel-schedule":      parcelSchedule,
	"slow-echo":            slowEcho,
	"stock-10g":            stock,
	"travel-approval":      travelApproval,
	"travel-fault-policy":  travelFaultPolicy,
	"travel-flown":         travelFlowN,
	"variables":            variables,
	"warehouse-batch":      warehouseBatch,
}

func TestRealProjects(t *testing.T) {
	root := sharedtest.Path(t, "dialects/oracle")
	folders, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if folder.Name() == "fragments" { // Those cannot be deployed.
			continue
		}
		dir := filepath.Join(root, folder.Name())
		t.Run(folder.Name(), func(t *testing.T) {
			run(t, func(r *rig) { // The files are unchanged here, so no instance starts.
				deployAndUpload(r, dir)
			})
			if projects[folder.Name()] == nil {
				t.Fatal("the project has no test")
			}
			run(t, func(r *rig) { projects[folder.Name()](r, r.withHostsOfMocks(os.DirFS(dir))) })
		})
	}
}

// deployAndUpload holds that a folder, its upload and its stored form are the same versions.
func deployAndUpload(r *rig, dir string) {
	data := r.TempDir()
	r.restart(data)
	_, err := r.engine.DeployPath(r.Context(), dir)
	r.must(err)
	deployed := fmt.Sprint(r.engine.Processes())
	r.restart(data)
	var packed bytes.Buffer
	r.must(source.Pack(dir, "", &packed))
	r.deployZip(packed.String())
	r.equal("the processes", fmt.Sprint(r.engine.Processes()), deployed)
}

// makersHost matches the servers that the projects call.
var makersHost = regexp.MustCompile(`(?i)http://(?:localhost|soaps5\.alfa\.local|soabpm-vm):\d+`)

// withHostsOfMocks copies a project, and puts the mocks in the place of its makers' servers.
func (r *rig) withHostsOfMocks(project fs.FS) fs.FS {
	copied := files{}
	r.must(fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(project, name)
		// A path of Axis2 has the port as its last segment, so that each such server is a partner of its own.
		text := axisService.ReplaceAllString(string(data), r.url+"/$1")
		copied[name] = makersHost.ReplaceAllString(text, r.url)
		return err
	}))
	return copied.fs()
}

var axisService = regexp.MustCompile(`http://localhost:(\d+)/axis2/services/BookHotelService`)

func arrayProcessing(r *rig, project fs.FS) {
	r.deploy(project)
	reply := r.post(services+"ArrayProcessing/arrayprocess_client_ep", "", `<quotes xmlns="http://xmlns.oracle.com/SOACookbookMapping/ArrayProcessing/ArrayProcess">`+
		`<productQuote><productName>Tea</productName><vendors><vendorQuote><vendorName>A</vendorName><price>12.5</price></vendorQuote>`+
		`<vendorQuote><vendorName>B</vendorName><price>9.5</price></vendorQuote></vendors></productQuote></quotes>`)
	r.want(reply, "lowestQuotes/productLowestQuote/productName", "Tea", "vendorName", "B,A", "price", "9.5,12.5", "lowestPrice", "9.5", "highestPrice", "12.5")
}

func asyncFaultCallback(r *rig, project fs.FS) {
	r.deploy(project)
	request := func(id string) string {
		return `<EmployeeRequest xmlns="http://amis.nl/fault"><Employee><EmployeeId>` + id + `</EmployeeId></Employee></EmployeeRequest>`
	}
	r.post(services+"CallingService/callingbpelprocess_client_ep", "", request("7"))
	r.equal("the instances", r.states(), "completed completed")
	send := func(id string) {
		headers := r.replyTo(addressing2005, "urn:"+id) + reference(addressing2005, "FaultTo", r.url+"/faults")
		r.post(services+"AsynchronousService/employeeservice_client_ep", headers, request(id))
	}
	send("7")
	success := r.callsOf("caller", 1)[0]
	r.want(success.document, "RelatesTo", "urn:7", "Status", "success", "Employee/EmployeeId", "7", "Name", "Larry")
	if len(success.find("Fault/Message")) != 1 {
		r.Error("the other branch of the choice is not left from initialisation")
	}
	send("500")
	r.want(r.callsOf("caller", 2)[1].document, "Status", "fault", "Fault/Message", "EmployeeId is above 100")
	send("5000")
	r.want(r.callsOf("faults", 1)[0].document, "EmployeeResponseFault/Fault/Message", "EmployeeId is above 1000")
	r.callsOf("caller", 2)
}

func dynamicEndpoint(r *rig, project fs.FS) {
	r.deploy(project)
	for year, port := range map[string]string{"2011": "8888", "2010": "7777", "2012": "9999"} {
		r.answer(port, `<availableHotelsResponse xmlns="http://www.packt.org/book/hotel"><hotels>A</hotels><hotels>B</hotels></availableHotelsResponse>`)
		reply := r.post(services+"DynamicBPEL/dynamicbpel_client_ep", "", `<process xmlns="http://xmlns.oracle.com/DynamicBPEL/DynamicBPEL/DynamicBPEL">`+
			`<from>`+year+`-05-01T00:00:00</from><to>`+year+`-05-03T00:00:00</to></process>`)
		r.want(reply, "processResponse/result", "AB")
		r.callsOf(port, 1)
	}
}

func (r *rig) timeIn(d document, steps string) time.Time {
	r.Helper()
	parsed, err := time.Parse(time.RFC3339, d.text(steps))
	r.must(err)
	return parsed
}

func flightStatus(r *rig, project fs.FS) {
	r.deploy(project)
	began := time.Now()
	reply := r.post(services+"FlightService/FlightService_ep", "", `<getFlightStatusRequestMessage xmlns="saibot.airport/services/flight">`+
		`<FlightDate>2015-11-23</FlightDate><Carrier>KL</Carrier><FlightNumber>123</FlightNumber></getFlightStatusRequestMessage>`)
	r.want(reply, "getFlightStatusResponseMessage/FlightStatus/Status", "Open", "Action", "GateOpen", "GateLocation/Gate", "41")
	r.equal("the time taken", time.Since(began).String(), "4s")
	r.equal("the age of the timestamp", r.timeIn(reply, "StatusTimestamp").Sub(began).String(), "0s")
}

func missingData(r *rig, project fs.FS) {
	r.deploy(project)
	send := func(content string) document {
		return r.post(services+"MiscMappings/MappingDemoService_ep", "",
			`<process xmlns="http://xmlns.oracle.com/SOACookbookMapping/MiscMappings/MappingBPELProcess">`+content+`</process>`)
	}
	r.want(send(`<val1>a</val1><val2>b</val2>`), "processResponse/val1", "a", "val2", "b", "valX", "a")
	r.want(send(`<val1>a</val1>`), "processResponse/val1", "a", "val2", "", "valX", "a")
}

func parcelSchedule(r *rig, project fs.FS) {
	r.bind("Scheduler", down)
	r.deploy(project)
	r.post(services+"ScheduleParcelTracker/scheduleparceltracker_client_ep", "", `<syncParcelLocation xmlns="http://rubiconred.com/ckbk/svc/ParcelTrackerService">`+
		`<orderNo xmlns="http://rubiconred.com/ckbk/xsd/order">100001</orderNo></syncParcelLocation>`)
	job := r.callsOf("Scheduler", 1)[0].document
	r.want(job, "putJob/body/job/jobId", "100001", "job/jobGroup", "ParcelTracker", "job/active", "true", "jobDefinition/@jobClass", "WebService",
		"jobDefinition/cronSchedule", "0/15 * * * * ?", "webServiceJobDefinition/@responseInterface", "One-Way", "soapRequestBody/syncParcelLocation/orderNo", "100001")
	r.contains(job.text("job/startDate"), time.Now().UTC().Format(time.DateOnly))
	r.contains(job.text("job/endDate"), time.Now().UTC().AddDate(0, 0, 14).Format(time.DateOnly))
}

func slowEcho(r *rig, project fs.FS) {
	r.deploy(project)
	time.Sleep(9*time.Hour + 5*time.Minute) // The virtual clock begins at midnight.
	r.want(r.post(services+"SlowService/slowbpelprocess_client_ep", "", `<process xmlns="my.org/services"><input>hi</input></process>`), "result", "Echo: hi09:05:05")
}

func stock(r *rig, project fs.FS) {
	r.bind("XigniteQuotes", `<GetSingleQuoteResponse xmlns="http://www.xignite.com/services/"><GetSingleQuoteResult><Last>20</Last></GetSingleQuoteResult></GetSingleQuoteResponse>`)
	r.bind("webserviceX.NET", `<ConversionRateResponse xmlns="http://www.webserviceX.NET/"><ConversionRateResult>0.5</ConversionRateResult></ConversionRateResponse>`)
	r.deploy(project)
	bid := func(price string) {
		r.post("/orabpel/default/StockOrder", r.replyTo(addressing2003, "urn:"+price), `<placeOrder xmlns="http://xmlns.packtpub.com/xml/StockService"><currency>GBP</currency>`+
			`<stockSymbol>ORCL</stockSymbol><buySell>Buy</buySell><quantity>5</quantity><bidPrice>`+price+`</bidPrice></placeOrder>`)
	}
	bid("11")
	r.want(r.callsOf("caller", 1)[0].document, "RelatesTo", "urn:11", "placeOrderResponse/currency", "GBP", "stockSymbol", "ORCL", "buySell", "Buy", "quantity", "5", "actualPrice", "10")
	bid("9")
	r.pass(120)
	r.callsOf("XigniteQuotes", 4)
	r.callsOf("caller", 1)
}

func variables(r *rig, project fs.FS) {
	r.deploy(project)
	send := func(process, content string) document {
		return r.post(services+"Global/"+strings.ToLower(process)+"_client_ep", "", `<process xmlns="http://xmlns.oracle.com/Variables/Global/`+process+`">`+content+`</process>`)
	}
	for _, process := range []string{"VarCopy2_0", "VarCopy_1_1"} {
		r.want(send(process, `<name>X</name><birthYear>1980</birthYear>`),
			"firstName", "X", "age", "1980", "responseTime", time.Now().UTC().Format(time.DateOnly), "child", "Joe,Ajda,Hope,Urban,Bob")
	}
	r.want(send("DateTime", `<input>2013-04-16T10:20:30</input>`), "result", "16/04/2013")
}

func warehouseBatch(r *rig, project fs.FS) {
	const publisher = "publisheracme_client_ep"
	r.answer(publisher, `<submitBookOrderResponse xmlns="http://rubiconred.com/ckbk/svc/PublisherService"/>`)
	r.deploy(project)
	for _, quantity := range []string{"2", "3"} {
		r.callsOf(publisher, 0)
		r.post(services+"WarehouseService/warehouseservice_client_ep", "", `<submitBookOrder xmlns="http://rubiconred.com/ckbk/svc/WarehouseService" `+
			`xmlns:b="http://rubiconred.com/ckbk/xsd/book"><publisher>ACME</publisher><b:bookOrder><b:isbn>9780000000002</b:isbn>`+
			`<b:quantity>`+quantity+`</b:quantity></b:bookOrder></submitBookOrder>`)
		r.pass(30)
	}
	r.want(r.callsOf(publisher, 1)[0].document, "submitBookOrder/publisher", "ACME", "isbn", "9780000000002", "quantity", "5")
	r.equal("the instances", r.states(), "completed")
}

func aircraftProposals(r *rig, project fs.FS) {
	const (
		entry      = services + "AircraftServiceOrchestrator/AircraftServiceOrchestration_ep"
		namespaces = ` xmlns="saibot.airport/operational/aircraftservicenegotiation" xmlns:a="saibot.airport/operational/aircraftservice"`
	)
	links := []string{"FlyingHighAircraftServiceProvider", "AirportServiceProvider"}
	for _, link := range links {
		r.bind(link)
	}
	r.deploy(project)
	reply := r.post(entry, "", `<ArrangeAircraftServiceRequestMessage`+namespaces+`><RequestingCarrierIATACode>KL</RequestingCarrierIATACode>`+
		`<Flight><a:AircraftTypeIATACode>777</a:AircraftTypeIATACode><a:EstimatedNumberOfPassengers>300</a:EstimatedNumberOfPassengers>`+
		`<a:SlotTime>2030-01-01T10:00:00Z</a:SlotTime><a:ArrivalOrDeparture>A</a:ArrivalOrDeparture><a:ConnectingAirport>AMS</a:ConnectingAirport></Flight>`+
		`<Services/><ServiceRequestId>42</ServiceRequestId><ServiceDeliveryDate>2030-01-01T10:00:00Z</ServiceDeliveryDate></ArrangeAircraftServiceRequestMessage>`)
	r.want(reply, "ServiceRequestId", "42")
	r.equal("the time to the deadline", time.Until(r.timeIn(reply, "DealCloseDate")).String(), "5m0s")
	for _, link := range links {
		request := r.callsOf(link, 1)[0]
		r.want(request.document, "RFPIdentificationNumber", "RFPACS42D01M01YY")
		r.callBack(request, `<SubmitProposalCallbackMessage xmlns="saibot.airport/operational/aircraftservice"><RFPIdentificationNumber>1</RFPIdentificationNumber>`+
			`<CanDo>true</CanDo><Price>10</Price><ProposalExpiryDate>2030-01-01T10:00:00Z</ProposalExpiryDate></SubmitProposalCallbackMessage>`)
	}
	r.equal("the instance", r.states(), "running")
	status := r.post(entry, "", `<RetrieveStatusAircraftServiceNegotiationRequestMessage`+namespaces+`><ServiceRequestId>42</ServiceRequestId>`+
		`</RetrieveStatusAircraftServiceNegotiationRequestMessage>`)
	r.want(status, "ProposalsSoFar/proposal/AircraftServiceProvider", "FlyingHigh,In the cloud and on the ground", "proposal/Price", "10,10")
	r.pass(300)
	r.equal("the instance", r.states(), "exited")
}
