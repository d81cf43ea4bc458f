"""A LangGraph agent that knows what the coding hosts saved. Run it in a repository: langgraph_agent.py QUESTION"""

import sys

from echo_model import EchoModel
from langchain_core.messages import HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from cortex_context.langgraph import CortexRecall, CortexState, CortexStore, cortex_tools

tools = cortex_tools()
model = EchoModel().bind_tools(tools)


def answer(state: CortexState) -> MessagesState:
    return {"messages": [model.invoke(state.get("llm_input_messages", state["messages"]))]}


graph = StateGraph(CortexState)
graph.add_node("recall", CortexRecall(timeout=15))
graph.add_node("answer", answer)
graph.add_node("tools", ToolNode(tools))
graph.add_edge(START, "recall")
graph.add_edge("recall", "answer")
graph.add_conditional_edges("answer", tools_condition)
graph.add_edge("tools", "recall")
agent = graph.compile(store=CortexStore())

print(agent.invoke({"messages": [HumanMessage(sys.argv[1])]})["messages"][-1].text)
