package ibmtest

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

// realProject deploys a project of the shared folder. Its partners are mocks.
func realProject(t *testing.T, name string) *bpeltest.Engine {
	t.Helper()
	return bpeltest.New(t, os.DirFS(sharedtest.Path(t, "dialects/ibm/"+name)), bpelrun.Options{})
}

func TestRealShipping(t *testing.T) {
	e := realProject(t, "shipping")
	contains(t, outcome(e.Request("ManageShipments", "createShippingLabel", `{"inputParams":{}}`)), `"ShipmentTrackingId":"cbsjciuafucjkzbcjafe"`)
	contains(t, outcome(e.Request("ManageShipments", "cancelShipment", `{"inputParams":{}}`)), `"outputParams":null`)
	contains(t, outcome(e.Request("TrackShipments", "packageMovementInfo", `{"inputParams":{}}`)), `":null`)
}

func TestRealGreetings(t *testing.T) {
	e := realProject(t, "greetings")
	for age, want := range map[int]string{20: "What's up X", 40: "What's happening X", 70: "Good day to you X"} {
		contains(t, outcome(e.Request("HelloProcess", "returnGreeting", fmt.Sprintf(`{"inputPartyInfo":{"FirstName":"X","Age":%d}}`, age))), want)
	}
}

func TestRealUpdateCustomer(t *testing.T) {
	e := realProject(t, "update-customer")
	update := func(record string) *bpeltest.Request {
		return e.Request("UpdateCustomerProcess", "update", `{"customerRecord":{`+record+`}}`)
	}
	contains(t, outcome(update(`"customerNo":1,"firstName":"A","familyName":"B"`)), "Customer data updated.")
	contains(t, outcome(update(`"customerNo":100,"firstName":"A","familyName":"B"`)), "Customer data created.")
	contains(t, faultOf(update(`"customerNo":1,"familyName":"B"`)), "error", "Error: data incomplete.")
	contains(t, faultOf(update(`"customerNo":1,"firstName":"A","familyName":"xcpt"`)), "error", "Unknown error.")
}

func TestRealCustomerContact(t *testing.T) {
	e := realProject(t, "customer-contact")
	contains(t, outcome(e.Request("HandleCustomerContactProfile", "createCustomer", `{"inputParam":{}}`)), `"outputParam":null`)
	var processes []string
	for instance, err := range e.Instances(t.Context(), bpelrun.InstanceFilter{}) {
		must(t, err)
		processes = append(processes, instance.Process)
	}
	slices.Sort(processes)
	if !slices.Equal(processes, []string{"HandleCustomerContactProfile", "MaintainCustomerInformation"}) {
		t.Errorf("the instances are of %v", processes)
	}
	contains(t, fmt.Sprint(e.Trace()), "Create Customer Request Received")
}

func TestRealEligibility(t *testing.T) {
	e := realProject(t, "eligibility")
	check := func(age int) *bpeltest.Request {
		return e.Request("PerformEligibilityCheck", "checkEligibility", fmt.Sprintf(`{"member":{"FirstName":"A","LastName":"B","Age":%d}}`, age))
	}
	contains(t, outcome(check(30)), `"validateEligibilty":true`)
	contains(t, faultOf(check(0)), "invalidMemberDataException", `"exceptionId":"DE-004"`)
	senior := check(70)
	complete(t, e, "ann", `{"validateEligibilty":false}`)
	contains(t, outcome(senior), `"validateEligibilty":false`)
}

func TestRealOrderHandling(t *testing.T) {
	e := realProject(t, "order-handling")
	const order = `{"inputParam":{"CustomerOrder":{"OrderId":"1"}}}`
	contains(t, outcome(e.Request("TrackAndManageCustomerOrder", "queryOrderStatus", order)), `"outputParam":null`)
}

// shipOrder takes an order through its partners and both its tasks, and returns what the customer is told.
func shipOrder(t *testing.T, o bpelrun.Options) string {
	t.Helper()
	e := bpeltest.New(t, os.DirFS(sharedtest.Path(t, "dialects/ibm/order-handling")), o)
	answer := func(link, operation, reply string) {
		t.Helper()
		calls := e.Calls(link, operation)
		if len(calls) != 1 {
			t.Fatalf("%d calls of %s wait; the trace is %v", len(calls), operation, e.Trace())
		}
		calls[0].Reply(reply)
	}
	request := e.Request("TrackAndManageCustomerOrder", "submitCustomerOrder", `{"inputParam":{"CustomerOrder":{"OrderId":"1","TotalAmount":5,
		"BuyerInfo":{"CustomerStatus":"Known","CustomerAccount":{"AccountContact":{"ContactPersonName":"Ann"}}},"PaymentInformation":["visa","1","2","2030"],
		"OrderItems":[{"PurchasedItem":{"SKU":"a","ProductDetails":{"ItemName":"tea","ItemQuantity":1}}}]}}}`)
	answer("RetrieveInventoryInformationPartner", "queryItemAvailability", `{"outputParams":{"AvailableCurrently":true}}`)
	answer("ProcessCustomerOrderPartner", "submitCustomerOrder", `{"outputParam":{"CustomerOrder":{"OrderId":"1","CreditCheckNeeded":true}}}`)
	answer("CustomerCreditInformationPartner1", "getCustomerCredit", `{"outputParams":{}}`)
	complete(t, e, "ann", `{"outputParams":{"CustomerCredit":{"CreditApproved":true}}}`)
	answer("ProcessCustomerPaymentsPartner", "processPayment", `{"outputParams":{}}`)
	answer("ManageShipmentsPartner", "createShippingLabel", `{"outputParams":{"Shipment":{"ShipmentTrackingId":"T9"}}}`)
	complete(t, e, "bob", `{"output1":{}}`)
	notices := e.Calls("HandleCustomerContactPartner", "sendStandardCommunication")
	if len(notices) != 1 {
		t.Fatalf("%d notices are sent; the trace is %v", len(notices), e.Trace())
	}
	notices[0].Reply("")
	contains(t, outcome(request), `"OrderId":"1"`)
	return fmt.Sprint(notices[0].Body)
}

func TestRealOrderIsShipped(t *testing.T) {
	bound := bpelrun.Options{Scripts: map[string]string{"TrackAndManageCustomerOrder/DataMap": `orderShipmentComm = {StandardMessage: "Sent as " + orderShipment.Shipment.ShipmentTrackingId}`}}
	contains(t, shipOrder(t, bound), "Sent as T9")
	contains(t, shipOrder(t, bpelrun.Options{}), "DearAnn. Your order -1has been shipped. The tracking ID for this order is -T9")
}
