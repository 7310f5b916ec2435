package javascript

import (
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"
)

// goja's Date knows only time.Local, so its methods for local time are replaced by ones that go through UTC.
// A wall time is the number of the UTC date whose fields read as the local one's do.
var zonedDate = goja.MustCompile("", `(function (toWall, fromWall, format) {
	const Real = Date, proto = Real.prototype, serverOffset = proto.getTimezoneOffset;
	const put = (o, name, value) => Object.defineProperty(o, name, {value, writable: true, configurable: true});
	const wall = date => new Real(isNaN(date) ? NaN : toWall(date.getTime()));
	const instant = ms => isNaN(ms) ? NaN : fromWall(ms);
	for (const field of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
		put(proto, "get" + field, function () { return wall(this)["getUTC" + field](); });
		if (field != "Day") put(proto, "set" + field, function (...args) { return this.setTime(instant(wall(this)["setUTC" + field](...args))); });
	}
	put(proto, "getTimezoneOffset", function () { return (this - wall(this)) / 60000; });
	const day = "Mon Jan 02 2006", clock = "15:04:05 GMT-0700 (MST)", layouts = {
		toString: day + " " + clock, toDateString: day, toTimeString: clock,
		toLocaleString: "01/02/2006, 15:04:05", toLocaleDateString: "01/02/2006", toLocaleTimeString: "15:04:05"};
	for (const name in layouts) put(proto, name, function () { return isNaN(this) ? "Invalid Date" : format(this.getTime(), layouts[name]); });
	const serverParse = Real.parse, zoned = /^[+-]?\d{4,6}(-\d\d){0,2}$|\dZ$|\b(Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)? ?[+-]\d/i;
	put(Real, "parse", text => {
		const ms = serverParse(text);
		return zoned.test(text) ? ms : instant(ms - serverOffset.call(new Real(ms)) * 60000);
	});
	Date = function (...args) {
		if (!new.target) return new Real().toString();
		return Reflect.construct(Real,
			args.length > 1 ? [instant(Real.UTC(...args))] : typeof args[0] == "string" ? [Real.parse(args[0])] : args, new.target);
	};
	Object.setPrototypeOf(Date, Real).prototype = proto;
	put(proto, "constructor", Date);
})`, false)

var localMethods = strings.Fields(`getFullYear getMonth getDate getDay getHours getMinutes getTimezoneOffset
	setFullYear setMonth setDate setHours setMinutes setSeconds setMilliseconds
	toString toDateString toTimeString toLocaleString toLocaleDateString toLocaleTimeString`)

// setZone gives Date the zone of the step's time, if the script can tell.
func (r *realm) setZone() {
	zone := r.Now.Location()
	if zone == time.Local || (!r.names["Date"] && !slices.ContainsFunc(localMethods, func(name string) bool { return r.calls[name] })) {
		return
	}
	const setupWork, conversionWork = 40_000, 400
	r.Work(setupWork)
	toWall := func(ms int64) int64 {
		r.Work(conversionWork)
		_, offset := time.UnixMilli(ms).In(zone).Zone()
		return ms + int64(offset)*1000
	}
	fromWall := func(ms int64) int64 {
		r.Work(conversionWork)
		t := time.UnixMilli(ms).UTC()
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UnixMilli()
	}
	format := func(ms int64, layout string) string { return time.UnixMilli(ms).In(zone).Format(layout) }
	function, err := r.vm.RunProgram(zonedDate)
	r.check(err)
	install, _ := goja.AssertFunction(function)
	_, err = install(nil, r.vm.ToValue(toWall), r.vm.ToValue(fromWall), r.vm.ToValue(format))
	r.check(err)
}
