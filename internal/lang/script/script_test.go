package script_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
	"github.com/bpelrun/bpelrun/internal/lang/script/scripttest"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

func TestTemplates(t *testing.T) {
	scripttest.Check(t, `
#{n / 2} ==> 3.5
${n div 7} ==> 1.0
#{n mod 4 + '2' * 3 - -1} ==> 10
#{'1.5' + missing} ==> 1.5
#{n gt '10' or not (n le 7)} ==> false
#{'10' < '9'} ==> true
#{missing == void} #{n != void} #{missing < 1} #{missing == false} ==> "true true false false"
#{'TRUE' == true && price == 2} ==> true
#{empty missing and empty '' and !empty list and !empty n} ==> true
#{n > 5 ? 'a}' : "b"}, \#{n} $5 #{nothing}. ==> "a}, #{n} $5 ."
#{list[1]}#{list[9]}#{map.k}#{map['j']}#{missing.a.b} ==> "b1true"
#{list.size} #{name.length} #{task.priority} #{task.end} #{task.dueDate} #{name.substring(1)} ==> "2 3 3 1  hé"
#{when < iso} ==> true
#{list} ==> [1,"b"]
#{false && task.refuse} ==> false
#{task.refuse} ==> run! the engine refused
#{task.colour} ==> run! column 7: java.lang.UnsupportedOperationException: Task(t) does not have
ab #{name * 2} ==> run! column 11: java.lang.NumberFormatException
#{n % 0} ==> run! / by zero
a #{n +} ==> compile! column 8: found "}"
#{n ==> compile! the text ends
#{'a} ==> compile! not closed`, func(source string) string {
		template, err := script.CompileTemplate(source)
		if err != nil {
			return "compile! " + err.Error()
		}
		v, err := template.Eval(scripttest.NewEnv())
		if err != nil {
			return "run! " + err.Error()
		}
		return string(v.JSON())
	})
}

func TestConditions(t *testing.T) {
	scripttest.Check(t, `
⏎ #{n > 1}⏎ ==> true <nil>
#{missing} ==> false <nil>
#{n} ==> false line 1, column 1: java.lang.ClassCastException: 7 is not a boolean`, func(source string) string {
		template, err := script.CompileTemplate(source)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(fmt.Sprintln(template.Test(scripttest.NewEnv())))
	})
}

func TestBeanShell(t *testing.T) {
	scripttest.Check(t, `
n / 2 + " " + n / 2.0 + " " + -n % 4 + " " + 1e7 + 0x1F + 010 + 5L ==> "3 3.5 -3 1.0E73185"
big + 1 ==> 4611686018427387906
double d = 1; int i = (int) 2.9, j; i += 1.5; d / 2 ==> 0.5 {"d":1.0,"i":3,"j":0}
n = n; ==> 7 {"n":7}
n += n++ + ++n ==> 23 {"n":23}
(n) - 1 + (int) -price ==> 4
missing != void || nothing == void || nothing != null ==> false
s = 0; for (int i = 0; i < 9; i++) { if (i == 1) continue; else if (i > 3) break; s += i; } s ==> 5 {"s":5}
s = ""; for (String k : map.keySet()) for (x : list) s += k + x; ==> "j1jbk1kb" {"s":"j1jbk1kb"}
{ int n = 1; n++; } n ==> 7
do n--; while (n > 5); while (true) return n; ==> 5 {"n":5}
list.add(2); list.remove(new Integer(1)); list.remove(0) ==> "b" {"list":[2]}
Map<String, List<Integer>> m = new HashMap<>(); m.put("a", new ArrayList()); m.get("a").add(1); m.size() ==> 1 {"m":{"a":[1]}}
map.keySet().toArray()[1] ==> "k"
int[] a = {1, 2}; a[0]++; b = new int[1]; a.length ==> 2 {"a":[2,2],"b":[0]}
it = list.iterator(); it.next(); it.hasNext() ==> true {"it":"Iterator"}
task.priority++; task.dueDate = new Date(when.getTime() + 1000); task.setPriority(task.getPriority() * 2); task.priority + " " + task.dueDate ==> "8 Sat Jan 31 10:00:01 UTC 2026"
{ Calendar c = Calendar.getInstance(); c.add(Calendar.MONTH, 1); c.set(Calendar.HOUR_OF_DAY, 0); return c.getTime(); } ==> "2026-02-28T00:00:00Z"
iso.after(when) && name instanceof String && !name.equals(null) && name == "Th\u00e9" ==> true
Math.max(n, 2) + " " + Math.abs(-price) + Math.round(-2.5) + Integer.parseInt("12") + "a,b,,".split(",") + name.indexOf("é") ==> "7 2.0-212[a, b]2"
System.out.print("a"); /* c */ java.lang.System.out.println(task); print(nothing); // d ==> null <aTask(t)> <null>
try { n / 0; } catch (IllegalStateException e) { return 1; } catch (RuntimeException e) { return e.getMessage(); } finally { print(2); } ==> "/ by zero" <2>
import java.util.*; import org.jbpm.taskmgmt.exe.TaskInstance; ((TaskInstance) task).end() ==> 1
n = 1;⏎  throw new IllegalStateException("no " + n); ==> run! line 2, column 9: java.lang.IllegalStateException: no 1
import com.acme.LateException; throw new LateException(); ==> run! com.acme.LateException
try { task.refuse(); } catch (Throwable e) {} ==> run! the engine refused
task.refuse() ==> run! the engine refused
if (n) n = 1; ==> run! 7 is not a boolean
nothing.size() ==> run! NullPointerException
missing + 1 ==> run! missing is not a variable
String s = n; ==> run! ClassCastException
list.get(2) ==> run! IndexOutOfBoundsException
Math.random() ==> run! Math.random is not available
list.add(list); "" + list ==> run! contains itself
while (true) name += name; ==> run! Limits.StepMemory
⏎import com.acme.Orders; ==> compile! line 2, column 8: scripts cannot use the Java class com.acme.Orders
new java.io.File("x") ==> compile! the Java class java.io.File
Order o = null; ==> compile! the Java class Order
x = org.acme.Orders.find(1); ==> compile! column 5: scripts cannot use the Java class org.acme.Orders
System.exit(1); ==> compile! cannot call java.lang.System.exit
name.getClass() ==> compile! column 6: scripts cannot call a method getClass
int f() { return 1; } ==> compile! cannot declare methods
switch (n) {} ==> compile! "switch"
break; ==> compile! outside a loop
1 = 2 ==> compile! can be assigned
a = 1 b = 2 ==> compile! found "b"
`+strings.Repeat("(", 5000)+` ==> compile! nested`, scripttest.OutcomeOf(scripttest.BeanShell))
}

func TestJavaScript(t *testing.T) {
	scripttest.Check(t, `
n / 2 ==> 3.5
if (n > 1) { "yes" } else { "no" } ==> "yes"
var n; price = price * 2; list.push({a: null}); let hidden = big; function f() {} ==> 3 {"list":[1,"b",{"a":null}],"price":4.0}
var d = new java.util.Date(); d.setTime(when.getTime() + 1000); d.after(when) ==> true {"d":"2026-01-31T10:00:01Z"}
const c = java.util.Calendar.getInstance(); c.setTime(when); c.add(java.util.Calendar.DATE, 1); c.getTime() ==> "2026-02-01T10:00:00Z"
[new java.lang.Long(n.longValue() + 0.5), java.lang.Long.parseLong("3"), new Packages.java.lang.String("é"), new java.lang.Boolean(false), Date.now()] ==> [7,3,"é",false,1769853600000]
name.equals("Thé") && map.j.booleanValue() && list.size() == 2 ==> true
task.priority++; task.end(); print(task + " " + task.getPriority()) ==> null <Task(t) 4>
({n}) ==> {"n":7}
eval("1 //# sourceMappingURL=missing.map") ==> 1
⏎ throw new RangeError("far") ==> run! line 2, column 8: RangeError: far
throw "plain" ==> run! Error: plain
missing + 1 ==> run! ReferenceError: missing is not defined
try { task.refuse() } catch (e) {} ==> run! the engine refused
Math.random() ==> run! Math.random is not available
(function f() { f() })() ==> run! nested more than 200 deep
map.self = map ==> run! contains itself
"x".repeat(2 ** 32) ==> run! Limits.StepMemory
"x".padEnd(2 ** 32) ==> run! Limits.StepMemory
new Array(2 ** 31).fill(0).length ==> run! Limits.StepMemory
Array.from({length: 2 ** 31}).length ==> run! Limits.StepMemory
list[0] = list; list.flat(Infinity) ==> run! contains itself
["a".repeat(2), "1".padStart(2, 0), [[1], 2].flat().join("-"), Array.from("ab"), Math.PI > 3, NaN, undefined] ==> ["aa","01","1-2",["a","b"],true,"NaN",null]
new Array(1e9) ==> run! Limits.StepMemory
({get a() { throw new TypeError("late") }}) ==> run! TypeError: late
1;⏎a b ==> compile! line 2, column 3
x = new java.io.File("a") ==> compile! column 9: scripts cannot use the Java class java.io.File
java.lang.System.exit(0) ==> compile! java.lang.System.exit
importPackage(java.util) ==> compile! importPackage`, scripttest.OutcomeOf(javascript.Compile))
}

func TestRunsShareNothing(t *testing.T) {
	for source, compile := range map[string]func(string) (*script.Script, error){
		"list.add(1); seen = seen == void ? 0 : 1; list.size() + seen + Math.round(Math.random())": scripttest.BeanShell,
		"Object.seen = (Object.seen || 0) + list.push(1) + Math.round(Math.random())":              javascript.Compile,
	} {
		s, err := compile(source)
		if err != nil {
			t.Fatal(err)
		}
		env := scripttest.NewEnv()
		env.Random = func() float64 { return 0.75 }
		var runs sync.WaitGroup
		for range 8 {
			runs.Go(func() {
				if result, err := s.Run(env); err != nil || result.Value != script.Int(4) {
					t.Errorf("%s: %v, %v", source, result.Value, err)
				}
			})
		}
		runs.Wait()
	}
}

func TestHandlersCatchSubclasses(t *testing.T) {
	scripttest.Check(t, `
java.lang.NumberFormatException java.lang.RuntimeException ==> true
java.lang.Exception java.lang.RuntimeException ==> false
com.acme.Late java.lang.Throwable ==> true
com.acme.Late com.acme.Late ==> true
com.acme.Late com.acme.Early ==> false`, func(source string) string {
		class, handler, _ := strings.Cut(source, " ")
		return fmt.Sprint((&script.Thrown{Class: class}).InstanceOf(handler))
	})
}

func FuzzCompileAndRun(f *testing.F) {
	f.Add(`for (int i = 0; i < n; i++) list.add(name.substring(i) + (long) price);`)
	f.Add(`#{empty map.k ? list[0] : 'a' < name}`)
	f.Add(`try { c = Calendar.getInstance(); c.add(1, n); throw new Error(task); } catch (Exception e) { x = new int[]{1}; }`)
	f.Fuzz(func(t *testing.T, source string) {
		env := scripttest.NewEnv()
		env.Budget = budget.NewMeter(budget.Limits{Work: 10_000_000, Memory: 64 << 20}, nil)
		template, templateErr := script.CompileTemplate(source)
		if templateErr == nil {
			_, templateErr = template.Eval(env)
		}
		s, err := scripttest.BeanShell(source)
		if err == nil {
			_, err = s.Run(env)
		}
		for _, err := range []error{templateErr, err} {
			if _, placed := errors.AsType[*script.Error](err); err != nil && (!placed || strings.Contains(err.Error(), ": SyntaxError")) {
				t.Errorf("%q: %v", source, err)
			}
		}
	})
}
