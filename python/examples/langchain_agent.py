"""LangChain's middleware and retriever. Run it in a repository: langchain_agent.py QUESTION"""

import sys

from echo_model import EchoModel
from langchain.agents import create_agent

from cortex_context.langchain import CortexMiddleware, CortexRetriever, cortex_tools

question = sys.argv[1]
agent = create_agent(EchoModel(), tools=cortex_tools(), middleware=[CortexMiddleware(timeout=15)])
print(agent.invoke({"messages": [{"role": "user", "content": question}]})["messages"][-1].text)

for document in CortexRetriever(k=3).invoke(question):
    print(f"{document.id}: {document.page_content}")
