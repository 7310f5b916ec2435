<faultPolicyBindings xmlns="http://schemas.oracle.com/bpel/faultpolicy">
  <component faultPolicy="Lost"><name>Shop</name></component> <!-- want: BR162? -->
  <composite faultPolicy="All"/>
</faultPolicyBindings>
