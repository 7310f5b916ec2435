<composite name="Shop" xmlns="http://xmlns.oracle.com/sca/1.0" xmlns:wsp="http://schemas.xmlsoap.org/ws/2004/09/policy" xmlns:orawsp="http://schemas.oracle.com/ws/2006/01/policy">
  <service name="inbox"><binding.jca config="inbox_file.jca"/></service>
  <service name="entry">
    <binding.ws>
      <wsp:PolicyReference URI="oracle/wss_username_token_service_policy" orawsp:category="security"/> <!-- want: BR164? -->
    </binding.ws>
  </service>
  <component name="Shop"><implementation.bpel src="shop.bpel"/></component>
  <component name="Prices"><implementation.decision src="Prices.decs"/></component>
  <component name="Router">
    <implementation.mediator src="Router.mplan"/> <!-- want: BR161? -->
  </component>
  <wire><source.uri>inbox</source.uri><target.uri>Shop/client</target.uri></wire>
  <wire><source.uri>entry</source.uri><target.uri>Shop/client</target.uri></wire>
  <wire><source.uri>Shop/desk</source.uri><target.uri>Prices/service</target.uri></wire>
</composite>
