"""Small changes that count as an action's effect, and values that a field cannot take."""


async def test_element_added_inside_a_link_is_an_effect(agent, site):
    script = "this.append(Object.assign(document.createElement('b'), {textContent: 'starred'})); return false"
    page = await agent.open_url(site.serve_page(f"""<a href="/item" onclick="{script}">Item</a>"""))
    assert (await agent.click(page.find_ref("link", "Item"))).status == "landed"


async def test_slider_rejects_value_that_is_not_finite(agent, site):
    slider = "<div role=slider tabindex=0 aria-label=Volume aria-valuenow=20 onkeydown=hit()>20</div>"
    page = await agent.open_url(site.serve_page(slider))
    reply = await agent.fill({page.find_ref("slider", "Volume"): "inf"})
    assert reply.is_error and "not a number" in reply
    assert await site.evaluate("hits") == []
